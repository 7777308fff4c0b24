start = int(input())
end = int(input())
now = int(input())

# First decide whether it is quiet now. Do the quiet hours run past midnight?
