height = int(input())
width = int(input())
for row in range(height):
    for column in range(width):
        ring = min(row, column, height - 1 - row, width - 1 - column)
        print("#" if ring % 2 == 0 else ".", end="")
    print()
