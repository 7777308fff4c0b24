first = input()
second = input()

# Probeer elke lengte die de overlap kan hebben.
