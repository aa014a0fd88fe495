"""Tracing along the roads of a scene, and laying a barrier there."""
