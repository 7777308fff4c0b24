def driest(rain, days):
    total = sum(rain[:days])
    least = total
    best = 0
    for start in range(1, len(rain) - days + 1):
        total = sum(rain[start : start + days])
        if total < least:
            least = total
            best = start
    return best
