def driest(rain, days):
    total = sum(rain[:days])
    least = total
    best = 0
    for start in range(1, len(rain) - days):
        total = total - rain[start - 1] + rain[start + days - 1]
        if total < least:
            least = total
            best = start
    return best
