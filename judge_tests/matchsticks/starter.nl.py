def matches(number):
    """Hoeveel lucifers er nodig zijn om dit getal te leggen."""


def count_to(stock):
    """Het laatste getal van 1, 2, 3, ... dat je met in totaal zoveel lucifers kunt leggen."""
