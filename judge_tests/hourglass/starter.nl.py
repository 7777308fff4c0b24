class Hourglass:
    def __init__(self, minutes):
        """Geef de attributen top en bottom een waarde."""

    def flip(self):
        """Draai de zandloper om."""

    def wait(self, minutes):
        """Laat het zand zoveel minuten lopen."""

    def __str__(self):
        """Een tekening zoals [::><:::]."""
