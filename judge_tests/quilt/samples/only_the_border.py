height = int(input())
width = int(input())
for r in range(1, height + 1):
    line = ""
    for c in range(1, width + 1):
        distance = min(r - 1, c - 1, height - r, width - c)
        if distance > 0:
            line += "."
        else:
            line += "#"
    print(line)
