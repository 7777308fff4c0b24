pond = int(input())
weed = int(input())
eaten = int(input())
day = 0
while weed > 0 and weed < pond:
    weed = weed + weed // 2
    weed = weed - eaten
    day = day + 1
if weed >= pond:
    print("Covered on day", day)
elif weed <= 0:
    print("Clear on day", day)
else:
    print("Balance")
