start = int(input())
end = int(input())
now = int(input())
quiet = start <= now < end
if start > end:
    quiet = now >= start and now < end
if quiet:
    print("Wait", (end - now) % 24, "h")
else:
    print("Play", (start - now) % 24, "h")
