def balances(bills):
    result = {}
    for payer, cents, sharers in bills:
        if payer not in result:
            result[payer] = 0
        for name in sharers:
            if name not in result:
                result[name] = 0
            result[name] -= cents // len(sharers)
        result[payer] += cents
    return result
