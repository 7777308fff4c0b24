visits = int(input())
ticket = int(input())
card = int(input())

# Buy a card for every ten visits. What is cheapest for the rest?
