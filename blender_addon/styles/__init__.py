"""Live spline styles: settings on a curve, and the ordinary objects that are built from them."""
