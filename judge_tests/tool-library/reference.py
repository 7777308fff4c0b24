from fees import fee
from tools import DAY_RATES

tool = input()
if tool in DAY_RATES:
    print(fee(tool, int(input())), "cents")
else:
    print("We have no", tool)
