class Hourglass:
    def __init__(self, minutes: int) -> None:
        self.top = 0
        self.bottom = minutes

    def flip(self) -> None:
        self.top, self.bottom = self.bottom, self.top

    def wait(self, minutes: int) -> None:
        fallen = min(minutes, self.top)
        self.top -= fallen
        self.bottom += fallen

    def __str__(self) -> str:
        return "[" + ":" * self.top + "><" + ":" * self.bottom + "]"
