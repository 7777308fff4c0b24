def creases(folds):
    """The pattern of v and ^ after this many folds."""


def crease(folds, number):
    """One crease of that pattern, counted from 1, without building the pattern."""
