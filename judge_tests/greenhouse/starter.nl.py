degrees = int(input())
rain = input()

# Kies één woord met if, elif en else.
