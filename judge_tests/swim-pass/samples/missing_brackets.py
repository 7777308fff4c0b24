visits = int(input())
ticket = int(input())
card = int(input())
cards = visits // 10
rest = visits - 10 * cards
if rest * ticket <= card:
    print("Cards:", cards)
    print("Tickets:", rest)
    print("Total:", cards * card + rest * ticket)
else:
    print("Cards:", cards + 1)
    print("Tickets:", 0)
    print("Total:", cards + 1 * card)
