def dry_spots(lawn):
    """The (row, column) of each cell that no sprinkler reaches."""
