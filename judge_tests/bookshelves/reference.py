def shelve(books: list[int], width: int) -> list[list[int]]:
    shelves: list[list[int]] = []
    for book in books:
        if shelves and sum(shelves[-1]) + book <= width:
            shelves[-1].append(book)
        else:
            shelves.append([book])
    return shelves
