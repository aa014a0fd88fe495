"""Reference stills: cameras, light, batch rendering, the contact sheet and the camera file."""
