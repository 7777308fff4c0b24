class Hourglass:
    def __init__(self, minutes):
        self.top = 0
        self.bottom = minutes

    def flip(self):
        self.top = self.bottom
        self.bottom = self.top

    def wait(self, minutes):
        for _ in range(minutes):
            if self.top > 0:
                self.top -= 1
                self.bottom += 1

    def __str__(self):
        return f"[{':' * self.top}><{':' * self.bottom}]"
