def seat(code: str) -> tuple[int, int]:
    row = int(code[:-1])
    if code.startswith("0") or not 1 <= row <= 30 or row == 13:
        raise ValueError(f"there is no row {code[:-1]}")
    return row, "ABCDEF".index(code[-1]) + 1


def rejected(codes: list[str]) -> list[str]:
    wrong = []
    for code in codes:
        try:
            seat(code)
        except ValueError:
            wrong.append(code)
    return wrong
