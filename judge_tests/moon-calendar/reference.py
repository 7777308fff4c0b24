def is_long(year: int) -> bool:
    return year % 3 == 0 and year % 10 != 0


def month_length(year: int, month: int) -> int:
    if month == 2 and is_long(year):
        return 25
    return 20 + month % 2


def day_number(year: int, month: int, day: int) -> int:
    for earlier in range(1, year):
        day += sum(month_length(earlier, each) for each in range(1, 6))
    return day + sum(month_length(year, each) for each in range(1, month))
