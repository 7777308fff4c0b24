def repair(readings):
    """Vul de gaten in de lijst zelf op, en geef terug hoeveel dat er waren."""
