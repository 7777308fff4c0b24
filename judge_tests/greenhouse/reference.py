degrees = int(input())
rain = input()
if degrees < 5:
    print("heater")
elif degrees < 22:
    print("closed")
elif rain == "yes" and degrees < 30:
    print("ajar")
else:
    print("open")
