size = int(input())
level = spilled = tap = 0
change = int(input())
while change != 0:
    level += change
    spilled += max(level - size, 0)
    tap += max(-level, 0)
    level = min(max(level, 0), size)
    change = int(input())
print("Left:", level)
print("Spilled:", spilled)
print("Tap:", tap)
