# What each tool costs for a day, in cents.
DAY_RATES = {"drill": 150, "ladder": 200, "sander": 250, "spade": 50}
