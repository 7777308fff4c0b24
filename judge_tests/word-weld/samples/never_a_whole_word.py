first = input()
second = input()
overlap = 0
for n in range(1, min(len(first), len(second))):
    if first[-n:] == second[:n]:
        overlap = n
print(first + second[overlap:])
print(overlap)
