"""Judging a class again: the steps of a regrade, and its preview."""
