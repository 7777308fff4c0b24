def is_long(year):
    if year % 10 == 0:
        return False
    return year % 3 == 0


def month_length(year, month):
    if month % 2 == 1:
        return 21
    if is_long(year):
        return 25
    return 20


def day_number(year, month, day):
    total = day
    for y in range(1, year):
        for m in range(1, 6):
            total += month_length(y, m)
    for m in range(1, month):
        total += month_length(year, m)
    return total
