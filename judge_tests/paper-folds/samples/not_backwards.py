def swap(sign):
    if sign == "v":
        return "^"
    return "v"


def creases(folds):
    if folds == 0:
        return ""
    left = creases(folds - 1)
    right = ""
    for sign in left:
        right = right + swap(sign)
    return left + "v" + right


def crease(folds, number):
    middle = 2**folds // 2
    if number == middle:
        return "v"
    if number > middle:
        return swap(crease(folds - 1, 2**folds - number))
    return crease(folds - 1, number)
