degrees = int(input())
rain = input()
if degrees >= 30:
    print("open")
if degrees >= 22:
    if rain == "no":
        print("open")
    else:
        print("ajar")
elif degrees >= 5:
    print("closed")
else:
    print("heater")
