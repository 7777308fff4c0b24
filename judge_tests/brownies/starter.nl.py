def squares(length, width):
    """De zijden van de vierkanten: het eerste, en dan die van wat overblijft."""
