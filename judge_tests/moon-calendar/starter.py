def is_long(year):
    """Whether this is a long year."""


def month_length(year, month):
    """The number of days in this month."""


def day_number(year, month, day):
    """The number of this date, where the day of the landing is 1."""
