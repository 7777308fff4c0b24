pond = int(input())
weed = int(input())
eaten = int(input())

# Ga met een while-lus van dag naar dag. Wanneer zou die lus nooit stoppen?
