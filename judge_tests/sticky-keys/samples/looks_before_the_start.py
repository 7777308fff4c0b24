line = input()
result = ""
for i in range(len(line)):
    third = line[i] == line[i - 1] and line[i] == line[i - 2]
    if not third or not line[i].isalpha():
        result += line[i]
print(result)
