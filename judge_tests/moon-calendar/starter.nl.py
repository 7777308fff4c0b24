def is_long(year):
    """Of dit een lang jaar is."""


def month_length(year, month):
    """Het aantal dagen van deze maand."""


def day_number(year, month, day):
    """Het nummer van deze datum, als de dag van de landing 1 is."""
