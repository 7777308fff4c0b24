# --- file: main.py ---
from fees import fee

tool = input()

# --- file: fees.py ---
from tools import DAY_RATES


def fee(tool, days):
    """What it costs, in cents, to borrow the tool for this many days."""
