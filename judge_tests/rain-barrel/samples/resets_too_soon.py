size = int(input())
water = 0
spilled = 0
tap = 0
litres = int(input())
while litres != 0:
    water += litres
    if water > size:
        water = size
        spilled += water - size
    if water < 0:
        tap -= water
        water = 0
    litres = int(input())
print("Left:", water)
print("Spilled:", spilled)
print("Tap:", tap)
