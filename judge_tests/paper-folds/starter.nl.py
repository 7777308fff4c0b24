def creases(folds):
    """Het patroon van v en ^ na zoveel keer vouwen."""


def crease(folds, number):
    """Eén vouwlijn van dat patroon, geteld vanaf 1, zonder het patroon op te bouwen."""
