"""Assignments: their settings and exercises, and the work that comes in."""
