message = input()
width = int(input())

# "abcde"[1:4] is "bcd", en "." * 3 is "...".
