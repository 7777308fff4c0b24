start = int(input())
end = int(input())
now = int(input())
quiet = start <= now < end
if start > end:
    quiet = now >= start or now < end
if quiet:
    print("Wait", end - now, "h")
else:
    print("Play", (start - now) % 24, "h")
