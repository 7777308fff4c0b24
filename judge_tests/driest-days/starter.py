def driest(rain, days):
    """The index at which the driest stretch of so many days starts."""
