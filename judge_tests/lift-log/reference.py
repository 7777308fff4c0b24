floor = up = down = 0
for _ in range(int(input())):
    stop = int(input())
    up += max(stop - floor, 0)
    down += max(floor - stop, 0)
    floor = stop
print("Up:", up)
print("Down:", down)
