"""Runs in a child, with the student's code."""
