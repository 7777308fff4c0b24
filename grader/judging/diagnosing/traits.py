"""Properties that an input may have. They belong to types, and know nothing of any exercise.

Each is an expression in `{a}` and `{b}`, with an id under [trait] in the catalogue. Its negation
has that id after "not_". Within a table the simpler come first.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, islice, permutations
from typing import Any, NamedTuple

from grader.judging.diagnosing.inputs import STEPS, Input
from grader.judging.verdict import Message

_OF_A_NUMBER = {"negative": "{a} < 0", "positive": "{a} > 0"}
_OF_A_WHOLE_NUMBER = {"even": "{a} % 2 == 0"}
_OF_A_FLOAT = {"whole": "{a} % 1 == 0"}
_OF_A_COLLECTION = {"empty": "len({a}) == 0", "one_item": "len({a}) == 1"}
_OF_A_SEQUENCE = {
    "even_length": "len({a}) % 2 == 0",
    "palindrome": "{a} == {a}[::-1]",
}
_OF_PLAIN_ITEMS = {
    "repeats": "len(set({a})) < len({a})",
    "all_equal": "len(set({a})) == 1",
    "rising": "list({a}) == sorted({a})",
    "falling": "list({a}) == sorted({a}, reverse=True)",
    "neighbours_equal": "any(pair[0] == pair[1] for pair in zip({a}, {a}[1:]))",
    "thrice": "max(map({a}.count, {a}), default=0) > 2",
    "last_repeats": "len({a}) > 0 and {a}.count({a}[-1]) > 1",
    "first_repeats": "len({a}) > 0 and {a}.count({a}[0]) > 1",
}
_OF_NUMBERS = {
    "has_negative": "min({a}, default=0) < 0",
    "has_positive": "max({a}, default=0) > 0",
    "all_negative": "max({a}, default=0) < 0",
    "has_zero": "0 in {a}",
    "largest_repeats": "len({a}) > 0 and {a}.count(max({a})) > 1",
    "largest_first": "len({a}) > 0 and {a}[0] == max({a})",
    "largest_last": "len({a}) > 0 and {a}[-1] == max({a})",
    "smallest_first": "len({a}) > 0 and {a}[0] == min({a})",
    "smallest_last": "len({a}) > 0 and {a}[-1] == min({a})",
}
_OF_A_TEXT = {
    "capital": "{a} != {a}.lower()",
    "small_letter": "{a} != {a}.upper()",
    "digit": "any(letter.isdigit() for letter in {a})",
    "space": "' ' in {a}",
    "double_space": "'  ' in {a}",
    "outer_space": "{a} != {a}.strip()",
    "punctuation": "any(not letter.isalnum() and not letter.isspace() for letter in {a})",
}
_OF_A_GRID = {
    "square": "len({a}) == len({a}[0])",
    "tall": "len({a}) > len({a}[0])",
    "wide": "len({a}) < len({a}[0])",
    "one_row": "len({a}) == 1",
    "one_column": "len({a}[0]) == 1",
}
_OF_TWO_ALIKE = {"same": "{a} == {b}"}
_OF_TWO_NUMBERS = {"less": "{a} < {b}"}
_OF_TWO_WHOLE_NUMBERS = {"multiple": "{b} != 0 and {a} % {b} == 0"}
_OF_AN_ITEM = {
    "member": "{a} in {b}",
    "first_item": "len({b}) > 0 and {a} == {b}[0]",
    "last_item": "len({b}) > 0 and {a} == {b}[-1]",
    "repeated_in": "{b}.count({a}) > 1",
}
_OF_A_NUMBER_AND_NUMBERS = {
    "above_all": "len({b}) > 0 and {a} > max({b})",
    "below_all": "len({b}) > 0 and {a} < min({b})",
    "at_least_all": "len({b}) > 0 and {a} >= max({b})",
    "at_most_all": "len({b}) > 0 and {a} <= min({b})",
}
_OF_A_COUNT = {
    "is_length": "{a} == len({b})",
    "above_length": "{a} > len({b})",
    "below_length": "{a} < len({b})",
    "last_index": "{a} == len({b}) - 1",
}
_OF_A_COLUMN = {"last_column": "{a} == len({b}[0]) - 1"}
_OF_TWO_SEQUENCES = {"same_length": "len({a}) == len({b})", "shorter": "len({a}) < len({b})"}
_OF_TWO_WITH_PLAIN_ITEMS = {"overlap": "len(set({a}) & set({b})) > 0"}
_USUAL_NUMBERS = (0, 1, 2, 10)
_USUAL_LENGTHS = (2, 3, 4)
_MAX_CONSTANTS, _FEW_VALUES, _MAX_INPUTS = 12, 8, 6
_SPECIAL_NUMBERS = (0, 1, 2)
_CASES_BLANKED = 20
# Where nothing is empty, these say the same as a negation, and claim less.
_IF_NEVER_EMPTY = {"not_one_item": "several_items", "not_one_letter": "several_letters"}
_LONGEST_COUNTED = 200  # counting each item takes quadratic time


class Trait(NamedTuple):
    clause: Message
    test: str
    cases: int  # a bit for each case that has it
    reaches_further: bool = False  # it also holds for an empty input or a 0, which no case has


class _Rule(NamedTuple):
    id: str
    template: str
    inputs: tuple[Input, ...]
    constant: object = None


def traits_of(
    inputs: Sequence[Input], numbers: Sequence[int], limits: Sequence[int] = ()
) -> list[Trait]:
    """Only those that some cases have and others lack.

    `numbers` may be limits or divisors. At one of the `limits`, code may fail and nowhere else.
    """
    names = {each.code for each in inputs}
    found: dict[int, Trait] = {}
    for rule in _rules(inputs[:_MAX_INPUTS], numbers[:_MAX_CONSTANTS]):
        # A parameter that is called `max` would take the place of the built-in.
        if names & set(re.findall(r"(?<![{.\w'])\w+(?![}\w])", rule.template)):
            continue
        if rule.id == "equals" and _is_arbitrary(rule, limits):
            continue
        for trait in _both_ways(rule):
            found.setdefault(trait.cases, trait)
    return list(found.values())


def _is_arbitrary(rule: _Rule, limits: Sequence[int]) -> bool:
    """Whether numbers that no case has may well share whatever is special about this one."""
    values = set(rule.inputs[0].values)
    meaningful = [repr(each) for each in (*_SPECIAL_NUMBERS, *limits)]
    if not _are(values, int, float) or rule.constant in meaningful:
        return False
    return not _are(values, int) or len(values) <= max(values) - min(values)


def _on_unseen_blanks(rule: _Rule) -> set[bool]:
    """What it gives if an input is made empty or 0, where the cases stop just short of that."""
    found = set()
    rows = list(islice(zip(*(each.values for each in rule.inputs), strict=True), _CASES_BLANKED))
    for place, given in enumerate(rule.inputs):
        if given.label == STEPS or not all(given.values):
            continue
        if _are(given.values, int, float) and min(given.values) != 1:
            continue
        for row in rows:
            with contextlib.suppress(TypeError, ValueError, LookupError, ArithmeticError):
                blanked = (*row[:place], type(row[place])(), *row[place + 1 :])
                found.add(bool(_compiled(rule.template)(*blanked)))
    return found


def _both_ways(rule: _Rule) -> Iterator[Trait]:
    columns = [each.values for each in rule.inputs]
    try:
        holds = list(map(_compiled(rule.template), *columns))
    except (TypeError, ValueError, LookupError, ArithmeticError):  # it does not apply to all
        return
    cases = int("".join("1" if each else "0" for each in reversed(holds)), 2)
    everything = (1 << len(holds)) - 1
    if cases in (0, everything):
        return
    values = dict(zip("ab", (each.label for each in rule.inputs), strict=False))
    values |= {} if rule.constant is None else {"value": str(rule.constant)}
    test = rule.template.format(a=rule.inputs[0].code, b=rule.inputs[-1].code)
    unseen, negation = _on_unseen_blanks(rule), f"not_{rule.id}"
    yield Trait(Message(rule.id, values), test, cases, True in unseen)
    if unseen and negation in _IF_NEVER_EMPTY:
        clause = Message(_IF_NEVER_EMPTY[negation], values)
        yield Trait(clause, f"len({rule.inputs[0].code}) > 1", everything ^ cases)
    else:
        yield Trait(Message(negation, values), f"not ({test})", everything ^ cases, False in unseen)


@cache
def _compiled(template: str) -> Callable[..., Any]:
    """Nothing in a template comes from an exercise, but numbers and the `repr` of words."""
    function: Callable[..., Any] = eval(f"lambda a, b=None: {template.format(a='a', b='b')}")
    return function


def _rules(inputs: Sequence[Input], numbers: Sequence[int]) -> Iterator[_Rule]:
    if inputs and inputs[0].label == STEPS and _are(_items(inputs[0]), str):
        yield from _of_steps(inputs[0])
        return
    for each in inputs:
        yield from _from(_tables_for_one(each), each)
    for one, other in combinations(inputs, 2):
        yield from _from([_OF_TWO_ALIKE], one, other)
    for one, other in permutations(inputs, 2):
        yield from _from(_tables_for_two(one, other), one, other)
    for each in inputs:
        yield from _with_constants(each, numbers)


def _from(tables: Iterable[dict[str, str]], *inputs: Input) -> Iterator[_Rule]:
    return (_Rule(id_, template, inputs) for table in tables for id_, template in table.items())


def _are(values: Iterable[Any], *kinds: type) -> bool:
    return set(map(type, values)) <= set(kinds)


def _items(given: Input) -> list[Any]:
    """Those of all its values, if they are lists or tuples, and else one that is of no kind."""
    if not _are(given.values, list, tuple) or max(map(len, given.values)) > _LONGEST_COUNTED:
        return [None]
    return [item for value in given.values for item in value]


def _is_grid(given: Input) -> bool:
    return _are(_items(given), list, tuple) and all(given.values)


def _tables_for_one(given: Input) -> Iterator[dict[str, str]]:
    values, items = given.values, _items(given)
    if _are(values, int, float):
        yield {"zero": "{a} == 0"} | _OF_A_NUMBER
        yield _OF_A_WHOLE_NUMBER if _are(values, int) else _OF_A_FLOAT
    elif _are(values, bool):
        yield {"true": "{a} is True"}
    elif _is_grid(given):
        yield _OF_A_GRID
    elif _are(values, str):
        yield {"empty": "len({a}) == 0", "one_letter": "len({a}) == 1"} | _OF_A_TEXT
        yield _OF_A_SEQUENCE | {"letter_repeats": "len(set({a})) < len({a})"}
    elif _are(values, list, tuple, set, frozenset, dict):
        yield _OF_A_COLLECTION
        yield {"tuple": "isinstance({a}, tuple)"} if _are(values, list, tuple) else {}
        if _are(items, int, float, str):
            yield _OF_PLAIN_ITEMS
            yield _OF_NUMBERS if _are(items, int, float) else {}
        yield _OF_A_SEQUENCE
    elif None in values:
        yield {"none": "{a} is None"}


def _tables_for_two(one: Input, other: Input) -> Iterator[dict[str, str]]:
    is_number, items = _are(one.values, int, float), _items(other)
    if is_number and _are(other.values, int, float):
        yield _OF_TWO_NUMBERS
        yield _OF_TWO_WHOLE_NUMBERS if _are([*one.values, *other.values], int) else {}
    if is_number and _are(items, int, float):
        yield _OF_AN_ITEM | _OF_A_NUMBER_AND_NUMBERS
    elif _are(one.values, str) and (_are(items, str) or _are(other.values, str)):
        yield _OF_AN_ITEM
    elif _are(one.values, int, str) and _are(other.values, dict, set, frozenset):
        yield {"member": _OF_AN_ITEM["member"]}
    if _are(other.values, list, tuple, str):
        if _are(one.values, int):
            yield _OF_A_COUNT | (_OF_A_COLUMN if _is_grid(other) else {})
        elif _are(one.values, list, tuple, str):
            yield _OF_TWO_SEQUENCES | _OF_TWO_WITH_PLAIN_ITEMS


def _with_constants(given: Input, numbers: Sequence[int]) -> Iterator[_Rule]:
    def rule(id_: str, template: str, constant: object) -> _Rule:
        code = repr(constant).replace("{", "{{").replace("}", "}}")
        return _Rule(id_, template.replace("?", code), (given,), repr(constant))

    values = given.values
    if _are(values, int, float):
        for number in dict.fromkeys([*_USUAL_NUMBERS, *numbers]):
            yield rule("equals", "{a} == ?", number)
            yield rule("below", "{a} < ?", number)
            yield rule("above", "{a} > ?", number)
        for number in dict.fromkeys([*numbers, 3, 4, 5, 10]) if _are(values, int) else ():
            if number > 2:
                yield rule("divisible", "{a} % ? == 0", number)
    elif _are(values, list, tuple, str) and not _is_grid(given):
        for length in _USUAL_LENGTHS:
            yield rule("shorter_than", "len({a}) < ?", length)
            yield rule("has_length", "len({a}) == ?", length)
    if _are(values, str):
        if len(words := set(values)) <= _FEW_VALUES:
            yield from (rule("equals", "{a} == ?", w) for w in sorted(words) if w.isprintable())
        letters = Counter("".join(values))
        for letter in sorted(letters) if len(letters) <= _FEW_VALUES else ():
            if letter.isprintable():
                yield rule("contains", "? in {a}", letter)


def _of_steps(steps: Input) -> Iterator[_Rule]:
    for name in sorted(filter(str.isidentifier, set(_items(steps)))):
        yield _Rule("uses", f"{name!r} in {{a}}", (steps,), name)
        yield _Rule("uses_twice", f"{{a}}.count({name!r}) > 1", (steps,), name)
