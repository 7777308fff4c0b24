line = input()
result = ""
for i in range(len(line)):
    third = i >= 2 and line[i] == line[i - 1] and line[i] == line[i - 2]
    if not third:
        result += line[i]
print(result)
