pond = int(input())
weed = int(input())
eaten = int(input())
if weed // 2 == eaten:
    print("Balance")
else:
    day = 0
    while 0 < weed < pond:
        weed += weed // 2 - eaten
        day += 1
    print("Covered" if weed >= pond else "Clear", "on day", day)
