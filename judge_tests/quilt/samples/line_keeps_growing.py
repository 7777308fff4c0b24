height = int(input())
width = int(input())
line = ""
for r in range(1, height + 1):
    for c in range(1, width + 1):
        distance = min(r - 1, c - 1, height - r, width - c)
        if distance % 2 == 1:
            line += "."
        else:
            line += "#"
    print(line)
