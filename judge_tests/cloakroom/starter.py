class Cloakroom:
    def __init__(self, hooks):
        """Start with this many empty hooks."""

    def hang(self, coat):
        """Use the lowest empty hook, and return its number."""

    def free(self):
        """The number of empty hooks."""

    def fetch(self, number):
        """Take the coat off this hook, and return it."""
