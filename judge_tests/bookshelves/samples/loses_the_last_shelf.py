def shelve(books, width):
    shelves = []
    shelf = []
    for book in books:
        if sum(shelf) + book > width:
            shelves.append(shelf)
            shelf = []
        shelf.append(book)
    return shelves
