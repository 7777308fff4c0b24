def repair(readings):
    count = 0
    for i in range(1, len(readings)):
        if readings[i] is None and readings[i - 1]:
            readings[i] = readings[i - 1]
            count += 1
    return count
