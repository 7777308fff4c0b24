def circle(draw, start):
    names = [start]
    name = draw[start]
    while name != start:
        names.append(name)
        name = draw[name]
    return names


def circle_sizes(draw):
    seen = []
    sizes = []
    for name in draw:
        if name not in seen:
            names = circle(draw, name)
            seen.append(names)
            sizes.append(len(names))
    return sorted(sizes)
