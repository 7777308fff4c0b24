from reference import shelve

from grader.authoring import mistake


@mistake(
    "shelve",
    en="The last shelf is missing. No further book comes to close it, so add it after the loop.",
    nl="De laatste plank ontbreekt. Er komt geen boek meer dat ze afsluit, dus voeg ze na de lus"
    " toe.",
)
def loses_the_last_shelf(books: list[int], width: int) -> list[list[int]]:
    return shelve(books, width)[:-1]
