def needed(total, each):
    """Hoeveel stukken van grootte each er nodig zijn om minstens total te halen."""


def boxes(length, width, tile, per_box):
    """Hoeveel dozen tegels er nodig zijn voor de vloer."""
