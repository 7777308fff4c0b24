message = input()
width = int(input())
dots = "." * (width - 1)
text = dots + message + dots
for i in range(len(text) - width):
    print("[" + text[i : i + width] + "]")
