before = int(input()) - 1
print("Page:", before // 12 + 1)
print("Row:", before % 12 // 3 + 1)
print("Column:", before % 3 + 1)
