def find(box, thing):
    """The list of indexes that leads to the thing, or None."""
