def balances(bills):
    """Per naam: hoeveel cent die tegoed heeft, min hoeveel die schuldig is."""
