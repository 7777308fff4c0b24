def needed(total: int, each: int) -> int:
    return (total + each - 1) // each


def boxes(length: int, width: int, tile: int, per_box: int) -> int:
    return needed(needed(length, tile) * needed(width, tile), per_box)
