loss = int(input())
days = int(input())

# Work out the time in minutes first, and then split it into hours and minutes.
