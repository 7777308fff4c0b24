def shelve(books, width):
    shelves = []
    shelf = []
    for book in books:
        if sum(shelf) + book >= width:
            shelves.append(shelf)
            shelf = []
        shelf.append(book)
    if shelf:
        shelves.append(shelf)
    return shelves
