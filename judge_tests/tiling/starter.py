def needed(total, each):
    """How many pieces of size each it takes to reach at least total."""


def boxes(length, width, tile, per_box):
    """How many boxes of tiles the floor takes."""
