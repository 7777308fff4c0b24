class Hourglass:
    def __init__(self, minutes):
        """Set the attributes top and bottom."""

    def flip(self):
        """Turn the hourglass over."""

    def wait(self, minutes):
        """Let the sand fall for this many minutes."""

    def __str__(self):
        """A drawing such as [::><:::]."""
