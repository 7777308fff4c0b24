"""Code that is sent to a child, to look at a submission there."""
