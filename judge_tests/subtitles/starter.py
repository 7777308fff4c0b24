source = input()
target = input()
seconds = int(input())

# Read the lines of source, and write the shifted ones to target.
