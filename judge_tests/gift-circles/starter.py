def circle(draw, start):
    """The names in the circle of start, in the order in which they give."""


def circle_sizes(draw):
    """The size of each circle, from small to large."""
