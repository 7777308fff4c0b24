def squares(length, width):
    if length == 0 or width == 0:
        return []
    if length < width:
        squares(width, length)
    return [width] + squares(length - width, width)
