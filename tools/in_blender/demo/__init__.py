"""`build.py demo`: each step writes a sample, imports it through the real operator and renders it."""
