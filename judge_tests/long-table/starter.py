# input() gives text, and int() turns that into a number.
tables = int(input())

# Print the two lines here.
