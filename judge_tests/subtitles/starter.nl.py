source = input()
target = input()
seconds = int(input())

# Lees de regels van source, en schrijf ze verschoven naar target.
