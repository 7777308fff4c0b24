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
        right = swap(sign) + right
    return left + "v" + right


def crease(folds, number):
    return creases(folds)[number - 1]
