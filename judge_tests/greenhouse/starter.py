degrees = int(input())
rain = input()

# Choose one word with if, elif and else.
