# --- file: main.py ---
import fees
import tools

tool = input()
if tool not in tools.DAY_RATES:
    print("We have no " + tool)
else:
    days = int(input())
    print(fees.fee(tool, days), "cents")

# --- file: fees.py ---
from tools import DAY_RATES


def fee(tool, days):
    return DAY_RATES[tool] * min(days, 4)
