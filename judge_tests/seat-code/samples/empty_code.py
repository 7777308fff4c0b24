def seat(code):
    if code[0] == "0":
        raise ValueError("no such seat")
    if code[-1] not in "ABCDEF" or not code[:-1].isdigit():
        raise ValueError("no such seat")
    row = int(code[:-1])
    if row > 30 or row == 13:
        raise ValueError("no such row")
    return row, ord(code[-1]) - ord("A") + 1


def rejected(codes):
    result = []
    for code in codes:
        try:
            seat(code)
        except ValueError:
            result.append(code)
    return result
