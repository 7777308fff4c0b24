def repair(readings):
    """Fill the gaps in the list itself, and return how many were filled."""
