size = int(input())

# Lees met een while-lus getallen in tot je een 0 krijgt.
