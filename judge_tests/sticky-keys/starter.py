line = input()

# Build a new string, one character at a time.
