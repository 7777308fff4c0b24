def driest(rain, days):
    """The index at which the driest stretch of this many days starts."""
