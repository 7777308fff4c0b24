start = int(input())
end = int(input())
now = int(input())
if (now - start) % 24 < (end - start) % 24:
    print("Wait", (end - now) % 24, "h")
else:
    print("Play", (start - now) % 24, "h")
