def dry_spots(lawn: list[list[int]]) -> list[tuple[int, int]]:
    cells = [(r, c) for r in range(len(lawn)) for c in range(len(lawn[r]))]
    dry = []
    for row, column in cells:
        if all(abs(row - r) + abs(column - c) >= lawn[r][c] for r, c in cells):
            dry.append((row, column))
    return dry
