message = input()
width = int(input())

# "abcde"[1:4] is "bcd", and "." * 3 is "...".
