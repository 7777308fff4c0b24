source = input()
target = input()
seconds = int(input())
with open(source) as file:
    lines = file.read().splitlines()
with open(target, "w") as file:
    for line in lines:
        time, text = line.split(" ", 1)
        m, s = time.split(":")
        total = int(m) * 60 + int(s) + seconds
        if total >= 0:
            file.write(f"{total // 60:02}:{total % 60:02} {text}")
