stops = int(input())
previous = 0
up = 0
down = 0
for _ in range(stops):
    floor = int(input())
    if floor > previous:
        up += floor - previous
    else:
        down += previous - floor
print("Up:", up)
print("Down:", down)
