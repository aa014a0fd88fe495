"""From the core's scene to data-blocks."""
