from tools import DAY_RATES


def fee(tool: str, days: int) -> int:
    weeks, rest = divmod(days, 7)
    return DAY_RATES[tool] * (4 * weeks + min(rest, 4))
