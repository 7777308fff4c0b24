def balances(bills: list[tuple[str, int, list[str]]]) -> dict[str, int]:
    balance: dict[str, int] = {}
    for payer, cents, sharers in bills:
        share = cents // len(sharers)
        balance[payer] = balance.get(payer, 0) + share * len(sharers)
        for name in sharers:
            balance[name] = balance.get(name, 0) - share
    return balance
