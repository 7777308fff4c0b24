"""Excel's number formats, as far as they change an id: 0000000 shows 41207 as 0041207."""

import functools
import re

# Colours and locales, and the padding that lines up a column.
_LAYOUT = re.compile(r"\[[^\]]*\]|[_*].")
_TOKEN = re.compile(r'"[^"]*"|\\.|.')
_PLACEHOLDERS = ("0", "#")


def formatted(number: int, number_format: str) -> str:
    tokens = _id_pattern(number_format)
    if number < 0 or not tokens:
        return str(number)
    first = next(place for place, token in enumerate(tokens) if token in _PLACEHOLDERS)
    digits, pieces = str(number), []
    for place, token in reversed(list(enumerate(tokens))):
        if token in _PLACEHOLDERS:
            cut = 0 if place == first else -1  # the first takes all the digits that are left
            pieces.append(digits[cut:] or token.strip("#"))
            digits = digits[:cut]
        else:
            pieces.append(token.removeprefix("\\").strip('"'))
    return "".join(reversed(pieces)).strip()


@functools.lru_cache(maxsize=256)
def _id_pattern(number_format: str) -> tuple[str, ...]:
    """Empty for the format of an amount, such as 0.00 or 0" points"."""
    for_positives = _LAYOUT.sub("", number_format[:255]).partition(";")[0]
    tokens = tuple(_TOKEN.findall(for_positives))
    is_plain = all(len(token) > 1 or token in "0#-() " for token in tokens)
    is_padded = for_positives.count("0") > 1 and any(token in _PLACEHOLDERS for token in tokens)
    return tokens if is_plain and is_padded else ()
