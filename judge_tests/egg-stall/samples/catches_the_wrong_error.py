filename = input()
try:
    with open(filename) as file:
        lines = file.readlines()
    total = 0
    for i in range(len(lines)):
        try:
            eggs, cents = lines[i].split()
            total += int(cents) - int(eggs) * 35
        except ValueError:
            print("Skipped line", i + 1)
    print("Difference:", total)
except NameError:
    print("No such file")
