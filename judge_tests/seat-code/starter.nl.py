def seat(code):
    """De (rij, plaats) van deze stoel. Werpt ValueError op als die niet bestaat."""


def rejected(codes):
    """De codes die geen stoel zijn."""
