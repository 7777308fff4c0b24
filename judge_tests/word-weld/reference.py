first = input()
second = input()
shared = second
while not first.endswith(shared):
    shared = shared[:-1]
print(first + second[len(shared) :])
print(len(shared))
