def shelve(books, width):
    """Een lijst per plank, met de diktes van de boeken erop."""
