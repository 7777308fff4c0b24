class Cloakroom:
    def __init__(self, hooks: int) -> None:
        self.empty = set(range(1, hooks + 1))
        self.coats: dict[int, str] = {}

    def hang(self, coat: str) -> int:
        number = min(self.empty)  # raises ValueError if no hook is empty
        self.empty.remove(number)
        self.coats[number] = coat
        return number

    def free(self) -> int:
        return len(self.empty)

    def fetch(self, number: int) -> str:
        if number not in self.coats:
            raise ValueError("no coat has that number")
        self.empty.add(number)
        return self.coats.pop(number)
