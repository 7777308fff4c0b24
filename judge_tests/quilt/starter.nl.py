height = int(input())
width = int(input())

# Zet een lus over de kolommen in een lus over de rijen.
