def missing(message, magnets):
    """Hoeveel er van elke hoofdletter nog ontbreken voor het bericht."""
