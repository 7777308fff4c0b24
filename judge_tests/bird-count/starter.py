def most_seen(filename):
    """For each bird in the file, the most that were seen at once."""
