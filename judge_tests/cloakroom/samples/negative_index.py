class Cloakroom:
    def __init__(self, hooks):
        self.coats = [None] * hooks

    def hang(self, coat):
        if None not in self.coats:
            raise ValueError("full")
        i = self.coats.index(None)
        self.coats[i] = coat
        return i + 1

    def free(self):
        return self.coats.count(None)

    def fetch(self, number):
        if number > len(self.coats) or self.coats[number - 1] is None:
            raise ValueError("no coat")
        coat = self.coats[number - 1]
        self.coats[number - 1] = None
        return coat
