def squares(length: int, width: int) -> list[int]:
    side = min(length, width)
    if side == 0:
        return []
    return [side, *squares(max(length, width) - side, side)]
