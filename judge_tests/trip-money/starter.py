def balances(bills):
    """For each name, the cents that they are owed minus those that they owe."""
