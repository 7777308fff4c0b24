def shelve(books, width):
    """A list for each shelf, with the thicknesses of its books."""
