loss = int(input())
days = int(input())

# Bereken de tijd eerst in minuten, en splits die daarna in uren en minuten.
