class Cloakroom:
    def __init__(self, hooks):
        """Begin met zoveel lege haken."""

    def hang(self, coat):
        """Gebruik de laagste lege haak, en geef het nummer terug."""

    def free(self):
        """Het aantal lege haken."""

    def fetch(self, number):
        """Haal de jas van deze haak, en geef hem terug."""
