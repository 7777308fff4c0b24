"""Draws dicts whose keys are fixed, such as {"name": "Ada", "age": 36}, and lists of those."""

from typing import Any, NamedTuple

from grader.exercises.literals import quoted
from grader.scaffolding.likeness import Clues, one_of


class Records(NamedTuple):
    code: str
    words: str
    condition: str


def records_like(values: list[Any], clues: Clues, variable: str, shortest: int) -> Records | None:
    """Nothing shows what else a field may hold, so its values are those of the examples."""
    is_list = all(isinstance(each, list) for each in values)
    records = [item for each in values for item in each] if is_list else values
    if not records or not all(isinstance(each, dict) for each in records):
        return None
    keys = list(records[0])
    are_fixed = all(each.keys() == set(keys) for each in records)
    is_named = any(key in clues.constants for key in keys)
    if not (are_fixed and is_named and all(isinstance(key, str) for key in keys)):
        return None
    fields = (f"{quoted(key)}: {one_of(repr(each[key]) for each in records)}" for key in keys)
    code, wanted = f"{{{', '.join(fields)}}}", quoted(sorted(keys))
    words = f"with the keys {quoted(keys)[1:-1]}, and only the values in your examples"
    if not is_list:
        return Records(code, f"a dict {words}", f"sorted({variable}) == {wanted}")
    return Records(
        f"[{code} for _ in range(rng.randint({shortest}, 5))]",
        f"a list of dicts {words}",
        f"len({variable}) >= {shortest} and all(sorted(one) == {wanted} for one in {variable})",
    )
