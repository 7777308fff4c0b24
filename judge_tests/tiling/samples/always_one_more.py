def needed(total, each):
    return total // each + 1


def boxes(length, width, tile, per_box):
    tiles = needed(length, tile) * needed(width, tile)
    return needed(tiles, per_box)
