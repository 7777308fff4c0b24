def is_wet(lawn, row, column):
    wet = False
    for r in range(len(lawn)):
        for c in range(len(lawn)):
            if abs(r - row) + abs(c - column) < lawn[r][c]:
                wet = True
    return wet


def dry_spots(lawn):
    dry = []
    for row in range(len(lawn)):
        for column in range(len(lawn)):
            if not is_wet(lawn, row, column):
                dry.append((row, column))
    return dry
