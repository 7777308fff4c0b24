def repair(readings: list[int | None]) -> int:
    filled = 0
    last = None
    for index, reading in enumerate(readings):
        if reading is not None:
            last = reading
        elif last is not None:
            readings[index] = last
            filled += 1
    return filled
