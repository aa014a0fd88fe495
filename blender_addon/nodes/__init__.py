"""Geometry and shader node groups, written as code."""
