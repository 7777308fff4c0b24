def missing(message, magnets):
    left = dict(magnets)
    short = {}
    for letter in message:
        if letter == " ":
            continue
        if left.get(letter, 0) > 0:
            left[letter] -= 1
        else:
            short[letter] = short.get(letter, 0) + 1
    return short
