first = input()
second = input()

# Try each length that the overlap could have.
