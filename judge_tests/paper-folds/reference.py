def creases(folds: int) -> str:
    if folds == 0:
        return ""
    half = creases(folds - 1)
    return half + "v" + "".join("^" if each == "v" else "v" for each in reversed(half))


def crease(folds: int, number: int) -> str:
    middle = 2 ** (folds - 1)
    if number < middle:
        return crease(folds - 1, number)
    if number == middle:
        return "v"
    return "^" if crease(folds - 1, 2 * middle - number) == "v" else "v"
