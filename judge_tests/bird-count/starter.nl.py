def most_seen(filename):
    """Per vogel in het bestand: het hoogste aantal dat tegelijk gezien is."""
