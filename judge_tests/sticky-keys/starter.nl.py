line = input()

# Bouw een nieuwe string op, teken voor teken.
