visits = int(input())
ticket = int(input())
card = int(input())

# Koop een kaart voor elke tien beurten. Wat is het goedkoopst voor de rest?
