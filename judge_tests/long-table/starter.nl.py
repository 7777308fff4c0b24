# input() geeft tekst, en int() maakt daar een getal van.
tables = int(input())

# Druk hier de twee regels af.
