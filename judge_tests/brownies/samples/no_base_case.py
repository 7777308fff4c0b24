def squares(length, width):
    if length < width:
        return squares(width, length)
    return [width] + squares(length - width, width)
