def missing(message: str, magnets: dict[str, int]) -> dict[str, int]:
    letters = message.upper().replace(" ", "")
    short = {}
    for letter in letters:
        lack = letters.count(letter) - magnets.get(letter, 0)
        if lack > 0:
            short[letter] = lack
    return short
