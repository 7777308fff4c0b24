n = input("How many tables? ")
print("Apart:", n * 4)
print("Together:", n + n + 2)
