visits = int(input())
ticket = int(input())
card = int(input())
cards = visits // 10
tickets = visits % 10
if tickets * ticket > card:
    cards += 1
    tickets = 0
print("Cards:", cards)
print("Tickets:", tickets)
print("Total:", cards * card + tickets * ticket)
