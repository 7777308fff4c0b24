stops = int(input())

# Read each stop in a for loop, and remember where the lift was before.
