stops = int(input())

# Lees elke stop in een for-lus, en onthoud waar de lift daarvoor was.
