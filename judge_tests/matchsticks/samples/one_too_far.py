def matches(number):
    total = 0
    for digit in str(number):
        total += int("6255456376"[int(digit)])
    return total


def count_to(stock):
    used = 0
    number = 0
    while used <= stock:
        number += 1
        used += matches(number)
    return number
