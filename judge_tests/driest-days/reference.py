def driest(rain: list[int], days: int) -> int:
    totals = [sum(rain[:days])]
    for day in range(days, len(rain)):
        totals.append(totals[-1] + rain[day] - rain[day - days])
    return totals.index(min(totals))
