photo = int(input())

# 17 // 5 is 3, en 17 % 5 is de rest, 2.
