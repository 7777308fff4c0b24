"""Writes expressions that draw texts with numbers in fixed places: dates, times and codes."""

import ast
import re
from collections.abc import Sequence
from datetime import date

from grader.exercises.literals import quoted
from grader.scaffolding.likeness import (
    DATE_WORDS,
    DRAW_DATE,
    Clues,
    Draw,
    one_of,
    thresholds,
    whole_numbers,
)
from grader.scaffolding.solution import constants_in, names_in

_DATE_ORDERS = (("year", "month", "day"), ("day", "month", "year"), ("month", "day", "year"))
_DATE_PATTERNS = {"year": r"[12]\d{3}", "month": "(0[1-9]|1[0-2])", "day": r"(0[1-9]|[12]\d|3[01])"}
_HOURS, _MINUTES = r"([01]?\d|2[0-3])", r"[0-5]\d"
# A solution that calls one of these judges the build of a text, so it needs ill-built ones too.
_INSPECTIONS = {"isdigit", "isalpha", "isalnum", "isnumeric", "isdecimal", "fullmatch", "match"}


def dates_like(samples: Sequence[str]) -> Draw | None:
    """Only where it is clear which number is the day, as any other reading makes false dates."""
    found = [re.fullmatch(r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})", s, re.ASCII) for s in samples]
    separators = {each[2] for each in found if each}
    if not all(found) or len(separators) > 1:
        return None
    rows = [each.group(1, 3, 4) for each in found if each]
    orders = [order for order in _DATE_ORDERS if all(_is_date(order, row) for row in rows)]
    if len(orders) != 1:
        return None
    [order], [separator] = orders, separators
    is_padded = all(len(number) > 1 for row in rows for number in row)
    template = separator.join(f"{{0.{unit}{':02' if is_padded else ''}}}" for unit in order)
    pattern = re.escape(separator).join(_DATE_PATTERNS[unit] for unit in order)
    return Draw(
        f"{quoted(template)}.format({DRAW_DATE})",
        pattern if is_padded else pattern.replace("(0", "(0?"),
        f"a date like {quoted(samples[0])}, {DATE_WORDS}",
    )


def _is_date(order: Sequence[str], numbers: Sequence[str]) -> bool:
    try:
        return 1000 <= date(**dict(zip(order, map(int, numbers), strict=True))).year < 3000
    except ValueError:
        return False


def times_like(samples: Sequence[str], clues: Clues) -> Draw | None:
    """Hours go past 12 only where a sample does, as the clock may have twelve."""
    if not all(re.fullmatch(f"{_HOURS}:{_MINUTES}", each, re.ASCII) for each in samples):
        return None
    hours = [each.partition(":")[0] for each in samples]
    low, high = (1, 12) if all(1 <= int(each) <= 12 for each in hours) else (0, 23)
    near = [str(hour) for hour in thresholds(clues.constants, low, above=2) if hour <= high]
    hour = one_of([f"rng.randint({low}, {high})", *([one_of(near)] if near else [])])
    width = ":02" if all(each[1:] for each in hours) else ""
    first = "0" if width else "0?"
    pattern = rf"({first}[1-9]|1[0-2])" if low else rf"({first}\d|1\d|2[0-3])"
    return Draw(
        f'"{{{width}}}:{{:02}}".format({hour}, rng.choice([0, rng.randint(0, 59)]))',
        f"{pattern}:{_MINUTES}",
        f"a time like {quoted(samples[0])}, from {low}:00 to {high}:59",
    )


def numbered_like(samples: Sequence[str], clues: Clues) -> Draw | None:
    """For samples with numbers in the same places, such as "12:30" and "08:05"."""
    pieces = [re.split(r"(\d{1,9})", each, flags=re.ASCII) for each in samples]
    frames = {tuple(each[::2]) for each in pieces}
    frame = pieces[0][::2]
    if len(frame) == 1 or not any(frame) or len(set(map(len, frames))) > 1:
        return None
    if len(frames) > 1 and not _trusts_its_text(clues):
        return None
    is_word = len(samples) == 1 and len(frame) == 2 and "".join(frame).isalpha()
    if is_word and not _trusts_its_text(clues):
        return None  # it happens to hold a digit
    template, pattern, codes = "", "", []
    for place, column in enumerate(zip(*pieces, strict=True)):
        options = list(dict.fromkeys(column))
        if place % 2:
            width = len(column[0])
            is_padded = width > 1 and all(len(each) == width for each in column)
            template += f"{{:0{width}}}" if is_padded else "{}"
            pattern += rf"\d{{{width}}}" if is_padded else r"\d+"
            most = 10 ** (width if is_padded else 9) - 1
            codes.append(_number_code(column, clues, len(frame) == 2, most))
        elif options[1:]:
            template += "{}"
            pattern += f"({'|'.join(map(re.escape, options))})"
            codes.append(one_of(map(quoted, options)))
        else:
            template += options[0].replace("{", "{{").replace("}", "}}")
            pattern += re.escape(options[0])
    shown = " or ".join(map(quoted, samples[: 2 if len(frames) > 1 else 1]))
    code = f"{quoted(template)}.format({', '.join(codes)})"
    return Draw(code, pattern, f"like {shown}, with other numbers")


def _trusts_its_text(clues: Clues) -> bool:
    """Whether it reads a number out of a text without asking if there is one."""
    calls = (node for node in clues.nodes if isinstance(node, ast.Call))
    called = names_in(part for call in calls for part in (call.func, *call.args))  # map(int, …)
    catches = any(isinstance(node, ast.Try) for node in clues.nodes)
    return bool({"int", "float"} & called) and not (_INSPECTIONS & called or catches)


def _number_code(column: Sequence[str], clues: Clues, is_alone: bool, most: int) -> str:
    """`is_alone`: the limits in the solution can only be about this number."""
    numbers = [int(each) for each in column]
    low, high = min(1, *numbers), max(numbers)
    if len(column[0]) > 3 or low == high:
        low, high = min(numbers), high + 1
    if is_alone:
        limits = constants_in([node for test in clues.orderings for node in ast.walk(test)])
        high = max([high, *(limit + 2 for limit in thresholds(limits, low))])
    high = min(high, most)
    near = [n for n in thresholds(clues.constants, low) if low < n < high]
    return one_of(whole_numbers(low, high, near, usual=high))
