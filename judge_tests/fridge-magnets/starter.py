def missing(message, magnets):
    """How many more of each capital the message needs."""
