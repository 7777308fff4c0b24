def driest(rain, days):
    """De index waarop de droogste periode van zoveel dagen begint."""
