def circle(draw: dict[str, str], start: str) -> list[str]:
    names = [start]
    while draw[names[-1]] not in names:
        names.append(draw[names[-1]])
    return names


def circle_sizes(draw: dict[str, str]) -> list[int]:
    circles = [circle(draw, name) for name in draw]
    return sorted(len(names) for names in circles if names[0] == min(names))
