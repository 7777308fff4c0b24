size = int(input())

# Use a while loop to read numbers until you get a 0.
