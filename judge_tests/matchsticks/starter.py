def matches(number):
    """How many matches it takes to lay this number."""


def count_to(stock):
    """The last of 1, 2, 3, ... that you can lay with this many matches in total."""
