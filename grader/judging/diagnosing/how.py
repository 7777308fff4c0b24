"""A relation between the expected answer and the student's, which all wrong answers share."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, tee
from typing import Any, NamedTuple

from grader.exercises.display import show
from grader.judging.verdict import Message

_SHOWN = 60
_GROUPS = 4  # that `_relations` gives
_PARTS_OF_A_PAIR = 2  # of which the length is no news
_LEAST_DIFFERENT, _LEAST_FOR_A_TENDENCY = 3, 8
_OF_LINES = {
    "last_missing": "lines_last_missing",
    "first_missing": "lines_first_missing",
    "one_too_many": "lines_one_too_many",
    "extra_first": "lines_extra_first",
    "other_order": "lines_other_order",
    "items_missing": "lines_items_missing",
    "extra_items": "lines_extra_items",
    "too_short": "lines_too_short",
    "too_long": "lines_too_long",
}


class Wrong(NamedTuple):
    expected: Any
    got: Any
    arguments: dict[str, Any]  # by the student's names for them


class OutputLines(list[str]):
    """What was printed, where that is more than a line."""


class Relation(NamedTuple):
    id: str
    values: tuple[tuple[str, str], ...] = ()
    least: int = _LEAST_DIFFERENT  # different pairs of answers that it takes to say this


def how(answers: Iterable[Wrong], cases: int) -> Message | None:
    """`answers` are all the different pairs, from that many failing `cases`. Read them lazily."""
    for group, own in enumerate(tee(map(_relations, answers), _GROUPS)):
        shared, count = _shared(each[group] for each in own)
        for relation in shared:
            if (count if relation.least else cases) >= (relation.least or _LEAST_DIFFERENT):
                return Message(relation.id, dict(relation.values))
    return None


def is_true_of(said: Message, wrong: Wrong) -> bool:
    own = chain(*_relations(wrong))
    return any((each.id, dict(each.values)) == (said.id, said.values) for each in own)


def _shared(by_answer: Iterable[Iterator[Relation]]) -> tuple[list[Relation], int]:
    """With the number of answers. It reads no further once nothing is shared."""
    shared: list[Relation] = []
    count = 0
    for count, own in enumerate(map(list, by_answer), 1):
        if not (shared := own if count == 1 else [each for each in shared if each in own]):
            break
    return shared, count


def _relations(wrong: Wrong) -> list[Iterator[Relation]]:
    """In groups that are worked out only when they are read. The most telling come first."""
    expected, got = wrong.expected, wrong.got
    unchanged = (
        Relation("returns_argument", (("name", name),))
        for name, argument in wrong.arguments.items()
        if type(argument) is type(got) and argument == got
    )
    if _is_number(expected) and _is_number(got):
        exact, tendencies = _of_numbers(expected, got), _of_sizes(expected, got)
    elif isinstance(expected, str) and isinstance(got, str):
        exact, tendencies = _of_texts(expected, got), _of_parts(expected, got, "letters")
    elif isinstance(expected, OutputLines):
        both = chain(_of_sequences(expected, got), _of_parts(expected, got, "items"))
        of_lines = (r._replace(id=_OF_LINES[r.id]) for r in both if r.id in _OF_LINES)
        return [iter(()), of_lines, iter(()), iter(())]
    elif isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        exact, tendencies = _of_sequences([*expected], [*got]), _of_parts(expected, got, "items")
    else:
        exact, tendencies = _of_collections(expected, got), iter(())
    return [unchanged, exact, _constants(expected, got), tendencies]


def _constants(expected: Any, got: Any) -> Iterator[Relation]:
    answers = (("got", show(got, _SHOWN)), ("expected", show(expected, _SHOWN)))
    are_whole = not any(text.endswith("…") for _, text in answers)
    # These need no different answers, but only several cases.
    constants = [
        Relation("same_confusion", answers, least=0),
        Relation("same_wrong_answer", answers[:1], least=0),
        Relation("same_right_answer", answers[1:], least=0),
    ]
    pair = tuple(zip(("one", "other"), sorted(text for _, text in answers), strict=True))
    constants.append(Relation("confused", pair, least=2))
    yield from constants if are_whole else ()


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def _of_numbers(expected: float, got: float) -> Iterator[Relation]:
    difference = got - expected
    amount = show(abs(difference)) if isinstance(difference, int) else f"{abs(difference):.6g}"
    yield Relation("off_by" if difference > 0 else "short_by", (("amount", amount),))
    if got == -expected:
        yield Relation("wrong_sign")
    elif expected and got:
        yield Relation("times", (("factor", f"{got / expected:.6g}"),))
    if expected % 1 and got == math.floor(expected):
        yield Relation("rounded_down")
    for digits in range(4):
        if got == round(expected, digits):
            yield Relation("rounded", (("digits", str(digits)),))


def _of_sizes(expected: float, got: float) -> Iterator[Relation]:
    yield Relation("too_high" if got > expected else "too_low", least=_LEAST_FOR_A_TENDENCY)


def _of_texts(expected: str, got: str) -> Iterator[Relation]:
    tests: dict[str, Callable[[str], Any]] = {
        "differs_in_capitals": str.lower,
        "only_outer_spaces": str.strip,
        "differs_in_spaces": lambda text: "".join(text.split()),
        "numbers_written_otherwise": lambda text: re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", r"\1", text),
        "only_punctuation": lambda text: "".join(filter(str.isalnum, text)),
    }
    yield from (Relation(id_, least=0) for id_, own in tests.items() if own(expected) == own(got))
    if got == expected[::-1]:
        yield Relation("backwards")
    if got == expected[:-1]:
        yield Relation("last_letter_missing")
    if got == expected[1:]:
        yield Relation("first_letter_missing")
    if got.startswith(expected) and len(extra := got.removeprefix(expected)) < _SHOWN:
        yield Relation("extra_ending", (("text", show(extra)),))
    if got.endswith(expected) and len(extra := got.removesuffix(expected)) < _SHOWN:
        yield Relation("extra_start", (("text", show(extra)),))


def _of_sequences(expected: list[Any], got: list[Any]) -> Iterator[Relation]:
    if expected == got:  # only the type is wrong, which has a hint
        return
    shapes = {
        "backwards": got == expected[::-1],
        "last_missing": got == expected[:-1],
        "first_missing": got == expected[1:],
        "one_too_many": got[:-1] == expected,
        "extra_first": got[1:] == expected,
        "only_first": got == expected[:1],
        "only_last": got == expected[-1:],
        "wrapped": got == [expected],
    }
    yield from (Relation(id_) for id_, holds in shapes.items() if holds)
    wanted, given = Counter(map(repr, expected)), Counter(map(repr, got))
    if wanted == given:
        yield Relation("other_order")
    elif wanted.keys() == given.keys() and (wanted < given or given < wanted):
        yield Relation("extra_repeats" if wanted < given else "repeats_lost")
    if len(expected) == len(got):
        places = [n for n, pair in enumerate(zip(expected, got, strict=True)) if pair[0] != pair[1]]
        if len(places) == 1 and len(got) > 1:
            place = (("index", str(places[0])),)
            yield Relation("one_place", place, least=_LEAST_FOR_A_TENDENCY)
    if min(filter(_is_number, got), default=0) < 0 <= min(filter(_is_number, expected), default=0):
        yield Relation("has_negative", least=_LEAST_FOR_A_TENDENCY)
    if all(map(_is_number, expected + got)):
        yield from _of_rows_of_numbers(expected, got)


def _of_rows_of_numbers(expected: list[float], got: list[float]) -> Iterator[Relation]:
    if len(expected) != len(got):
        return
    differences = {other - one for one, other in zip(expected, got, strict=True)}
    if len(differences) == 1 and isinstance(difference := differences.pop(), int):
        id_ = "all_off_by" if difference > 0 else "all_short_by"
        yield Relation(id_, (("amount", show(abs(difference))),))


def _of_parts(expected: Sequence[Any], got: Sequence[Any], unit: str) -> Iterator[Relation]:
    if len(got) == len(expected):
        if unit == "items" and (len(got) > _PARTS_OF_A_PAIR or isinstance(got, list)):
            yield Relation("right_number", least=_LEAST_FOR_A_TENDENCY)
        return
    is_short = len(got) < len(expected)
    short, long = ([*got], [*expected]) if is_short else ([*expected], [*got])
    rest = iter(long)
    if unit == "items" and long[: len(short)] == short:
        yield Relation("stops_early" if is_short else "goes_on", least=_LEAST_FOR_A_TENDENCY)
    if all(item in rest for item in short):
        ids = {
            "items": ("items_missing", "extra_items"),
            "letters": ("letters_missing", "extra_letters"),
        }
        yield Relation(ids[unit][not is_short], least=_LEAST_FOR_A_TENDENCY)
    yield Relation("too_short" if is_short else "too_long", least=_LEAST_FOR_A_TENDENCY)


def _of_collections(expected: Any, got: Any) -> Iterator[Relation]:
    if isinstance(expected, dict) and isinstance(got, dict):
        if expected.keys() == got.keys():
            yield Relation("wrong_values", least=_LEAST_FOR_A_TENDENCY)
        elif got.keys() < expected.keys() or expected.keys() < got.keys():
            id_ = "keys_missing" if len(got) < len(expected) else "extra_keys"
            yield Relation(id_, least=_LEAST_FOR_A_TENDENCY)
    elif isinstance(expected, set | frozenset) and isinstance(got, set | frozenset):
        if got < expected:
            yield Relation("items_missing", least=_LEAST_FOR_A_TENDENCY)
        if expected < got:
            yield Relation("extra_items", least=_LEAST_FOR_A_TENDENCY)
