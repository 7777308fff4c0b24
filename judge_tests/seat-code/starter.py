def seat(code):
    """The (row, place) of this seat. Raises ValueError if there is no such seat."""


def rejected(codes):
    """The codes that are not seats."""
