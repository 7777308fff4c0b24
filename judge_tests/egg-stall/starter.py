filename = input()

# Opening a file can raise FileNotFoundError, and int() can raise ValueError.
