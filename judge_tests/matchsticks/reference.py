def matches(number: int) -> int:
    return sum(int("6255456376"[int(digit)]) for digit in str(number))


def count_to(stock: int) -> int:
    number = 0
    while matches(number + 1) <= stock:
        number += 1
        stock -= matches(number)
    return number
