def needed(total, each):
    pieces = total // each
    if total % each > 0:
        pieces += 1
    return pieces


def boxes(length, width, tile, per_box):
    tiles = needed(length, tile) * needed(width, tile)
    print(needed(tiles, per_box))
