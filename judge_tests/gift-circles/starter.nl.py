def circle(draw, start):
    """De namen in de kring van start, in de volgorde waarin ze geven."""


def circle_sizes(draw):
    """De grootte van elke kring, van klein naar groot."""
