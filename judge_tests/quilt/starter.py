height = int(input())
width = int(input())

# Use a loop over the columns inside a loop over the rows.
