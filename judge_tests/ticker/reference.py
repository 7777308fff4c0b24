message = input()
width = int(input())
strip = "." * width + message + "." * width
for start in range(1, len(message) + width):
    print("[" + strip[start : start + width] + "]")
