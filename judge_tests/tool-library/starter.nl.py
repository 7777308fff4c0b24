# --- file: main.py ---
from fees import fee

tool = input()

# --- file: fees.py ---
from tools import DAY_RATES


def fee(tool, days):
    """Wat het kost, in centen, om het gereedschap zoveel dagen te lenen."""
