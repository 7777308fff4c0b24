photo = int(input())

# 17 // 5 is 3, and 17 % 5 is the remainder, 2.
