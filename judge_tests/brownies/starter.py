def squares(length, width):
    """The sides of the squares: the first one, and then those of what is left."""
