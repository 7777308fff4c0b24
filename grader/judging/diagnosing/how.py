"""A relation between the expected answer and the student's, which all wrong answers share."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, tee
from typing import Any, NamedTuple

from grader.exercises.display import show
from grader.judging.verdict import Message

_SHOWN = 60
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
_OF_VALUES = {
    "off_by": "values_off_by",
    "short_by": "values_short_by",
    "too_high": "values_too_high",
    "too_low": "values_too_low",
    "only_last": "values_only_last",
    "items_missing": "values_lack_items",
    "other_order": "values_other_order",
}
_FUNCTION_AS_TEXT = re.compile(r"<(built-in|bound) (method|function) \w|<function \w")


class Wrong(NamedTuple):
    expected: Any
    got: Any
    arguments: dict[str, Any]  # by the student's names for them
    # Gives the arguments of the other cases that have the same pair of answers.
    others: Callable[[], Iterable[dict[str, Any]]] = tuple


class OutputLines(list[str]):
    """What was printed, where that is more than a line."""


class Relation(NamedTuple):
    id: str
    values: tuple[tuple[str, str], ...] = ()
    least: int = _LEAST_DIFFERENT  # different pairs of answers that it takes to say this


_Test = Callable[[Wrong], Iterable[Relation]]


def how(answers: Iterable[Wrong], cases: int) -> Message | None:
    """`answers` are all the different pairs, from that many failing `cases`. Read them lazily.

    Most tests are refuted by a few answers, so only the one that is said has to go through all.
    """
    start: Iterator[tuple[Wrong, tuple[_Test, ...]]] = ((w, _tests_for(w)) for w in answers)
    start, first = tee(start)
    _, tests = next(first, (None, ()))
    for test in tests:
        start, anew = tee(start)
        shared, count = _shared(test(each) if test in own else () for each, own in anew)
        for relation in shared:
            if (count if relation.least else cases) >= (relation.least or _LEAST_DIFFERENT):
                return Message(relation.id, dict(relation.values))
    return None


def is_true_of(said: Message, wrong: Wrong) -> bool:
    own = (each for test in _tests_for(wrong) for each in test(wrong))
    return any((each.id, dict(each.values)) == (said.id, said.values) for each in own)


def _shared(by_answer: Iterable[Iterable[Relation]]) -> tuple[list[Relation], int]:
    """With the number of answers. It reads no further once nothing is shared."""
    shared: list[Relation] = []
    count = 0
    for count, own in enumerate(map(list, by_answer), 1):
        if own != shared:
            shared = own if count == 1 else [each for each in shared if each in own]
        if not shared:
            break
    return shared, count


def _tests_for(wrong: Wrong) -> tuple[_Test, ...]:
    expected, got = wrong.expected, wrong.got
    if isinstance(expected, OutputLines):
        return (_of_lines,)
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        return _FOR_SEQUENCES
    if _is_number(expected) and _is_number(got):
        return _FOR_NUMBERS
    if isinstance(expected, str) and isinstance(got, str):
        return _FOR_TEXTS
    return () if type(got) is object else _FOR_OTHERS


def _unchanged(wrong: Wrong) -> Iterator[Relation]:
    def is_returned(argument: Any) -> bool:
        return type(argument) is type(wrong.got) and argument == wrong.got

    for name, argument in wrong.arguments.items():
        if is_returned(argument) and all(is_returned(each[name]) for each in wrong.others()):
            yield Relation("returns_argument", (("name", name),))


def _quoted(**answers: Any) -> tuple[tuple[str, str], ...]:
    """Nothing if one is too long to be shown whole."""
    texts = tuple((key, show(answer, _SHOWN)) for key, answer in answers.items())
    return () if any(text.endswith("…") for _, text in texts) else texts


# These three need no different answers, but only several cases.
def _same_confusion(wrong: Wrong) -> Iterator[Relation]:
    if answers := _quoted(got=wrong.got, expected=wrong.expected):
        yield Relation("same_confusion", answers, least=0)


def _same_wrong_answer(wrong: Wrong) -> Iterator[Relation]:
    if answer := _quoted(got=wrong.got):
        yield Relation("same_wrong_answer", answer, least=0)


def _same_right_answer(wrong: Wrong) -> Iterator[Relation]:
    if answer := _quoted(expected=wrong.expected):
        yield Relation("same_right_answer", answer, least=0)


def _confused(wrong: Wrong) -> Iterator[Relation]:
    if answers := _quoted(got=wrong.got, expected=wrong.expected):
        pair = zip(("one", "other"), sorted(text for _, text in answers), strict=True)
        yield Relation("confused", tuple(pair), least=2)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def _of_numbers(wrong: Wrong) -> Iterator[Relation]:
    expected, got = wrong.expected, wrong.got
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


def _of_sizes(wrong: Wrong) -> Iterator[Relation]:
    id_ = "too_high" if wrong.got > wrong.expected else "too_low"
    yield Relation(id_, least=_LEAST_FOR_A_TENDENCY)


def _of_texts(wrong: Wrong) -> Iterator[Relation]:
    expected, got = wrong.expected, wrong.got
    tests: dict[str, Callable[[str], Any]] = {
        "differs_in_capitals": str.lower,
        "only_outer_spaces": str.strip,
        "differs_in_spaces": lambda text: "".join(text.split()),
        "numbers_written_otherwise": lambda text: re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", r"\1", text),
        "only_punctuation": lambda text: "".join(filter(str.isalnum, text)) or text,
    }
    yield from (Relation(id_, least=0) for id_, own in tests.items() if own(expected) == own(got))
    if _FUNCTION_AS_TEXT.search(got) and not _FUNCTION_AS_TEXT.search(expected):
        yield Relation("shows_function", least=0)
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


def _of_lines(wrong: Wrong) -> Iterator[Relation]:
    found = chain(_of_ends(wrong), _of_contents(wrong), _of_parts(wrong))
    return (each._replace(id=_OF_LINES[each.id]) for each in found if each.id in _OF_LINES)


def _of_ends(wrong: Wrong) -> Iterator[Relation]:
    expected, got = [*wrong.expected], [*wrong.got]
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


def _of_contents(wrong: Wrong) -> Iterator[Relation]:
    wanted, given = sorted(map(repr, wrong.expected)), sorted(map(repr, wrong.got))
    if wanted == given:
        if [*wrong.expected] != [*wrong.got]:
            yield Relation("other_order")
    elif set(wanted) == set(given):
        if _is_part_of(wanted, given):
            yield Relation("extra_repeats")
        elif _is_part_of(given, wanted):
            yield Relation("repeats_lost")


def _is_part_of(short: Iterable[Any], long: Iterable[Any]) -> bool:
    """In the same order, with perhaps other items between."""
    rest = iter(long)
    return all(item in rest for item in short)


def _of_one_place(wrong: Wrong) -> Iterator[Relation]:
    if len(wrong.expected) == len(wrong.got) > 1:
        pairs = enumerate(zip(wrong.expected, wrong.got, strict=True))
        if len(places := [n for n, (one, other) in pairs if one != other]) == 1:
            place = (("index", str(places[0])),)
            yield Relation("one_place", place, least=_LEAST_FOR_A_TENDENCY)


def _of_signs(wrong: Wrong) -> Iterator[Relation]:
    def has_negative(items: Sequence[Any]) -> bool:
        return min(filter(_is_number, items), default=0) < 0

    if has_negative(wrong.got) and not has_negative(wrong.expected):
        yield Relation("has_negative", least=_LEAST_FOR_A_TENDENCY)


def _of_rows_of_numbers(wrong: Wrong) -> Iterator[Relation]:
    expected, got = [*wrong.expected], [*wrong.got]
    if len(expected) != len(got) or expected == got or not all(map(_is_number, expected + got)):
        return
    differences = {other - one for one, other in zip(expected, got, strict=True)}
    if len(differences) == 1 and isinstance(difference := differences.pop(), int):
        id_ = "all_off_by" if difference > 0 else "all_short_by"
        yield Relation(id_, (("amount", show(abs(difference))),))


def _of_cells(wrong: Wrong) -> Iterator[Relation]:
    """Where the answers are places in a grid, what stands there says more than they do."""
    if not (_is_place(wrong.expected) and _is_place(wrong.got)):
        return
    for name, grid in wrong.arguments.items():
        if (id_ := _compare_cells(wrong, grid)) and all(
            _compare_cells(wrong, each[name]) == id_ for each in wrong.others()
        ):
            yield Relation(id_, (("name", name),), least=_LEAST_FOR_A_TENDENCY)


def _is_place(answer: Sequence[Any]) -> bool:
    return len(answer) == _PARTS_OF_A_PAIR and all(type(n) is int and n >= 0 for n in answer)


def _compare_cells(wrong: Wrong, grid: Any) -> str:
    """The id of a relation, if there is one."""
    (row, column), (own_row, own_column) = wrong.expected, wrong.got
    try:
        wanted, given = grid[row][column], grid[own_row][own_column]
    except (TypeError, LookupError):
        return ""
    if type(wanted) not in (int, float) or type(given) not in (int, float):
        return ""
    return "lower_cell" if given < wanted else "higher_cell" if given > wanted else "equal_cell"


def _of_parts(wrong: Wrong) -> Iterator[Relation]:
    expected, got = wrong.expected, wrong.got
    unit = "letters" if isinstance(got, str) else "items"
    if len(got) == len(expected):
        if unit == "items" and (len(got) > _PARTS_OF_A_PAIR or isinstance(got, list)):
            yield Relation("right_number", least=_LEAST_FOR_A_TENDENCY)
        return
    is_short = len(got) < len(expected)
    short, long = ([*got], [*expected]) if is_short else ([*expected], [*got])
    if unit == "items" and long[: len(short)] == short:
        yield Relation("stops_early" if is_short else "goes_on", least=_LEAST_FOR_A_TENDENCY)
    if _is_part_of(short, long):
        ids = {
            "items": ("items_missing", "extra_items"),
            "letters": ("letters_missing", "extra_letters"),
        }
        yield Relation(ids[unit][not is_short], least=_LEAST_FOR_A_TENDENCY)
    yield Relation("too_short" if is_short else "too_long", least=_LEAST_FOR_A_TENDENCY)


def _of_a_value(wrong: Wrong) -> Iterator[Relation]:
    """Under one key of a dictionary."""
    found: Iterable[Relation] = ()
    if (tests := _tests_for(wrong)) is _FOR_NUMBERS:
        found = chain(_of_numbers(wrong), _of_sizes(wrong))
    elif tests is _FOR_SEQUENCES:
        found = chain(_of_ends(wrong), _of_contents(wrong), _of_parts(wrong))
    return (each._replace(id=_OF_VALUES[each.id]) for each in found if each.id in _OF_VALUES)


def _of_collections(wrong: Wrong) -> Iterator[Relation]:
    expected, got = wrong.expected, wrong.got
    if isinstance(expected, dict) and isinstance(got, dict):
        if expected.keys() == got.keys():
            pairs = (Wrong(expected[key], got[key], {}) for key in got if expected[key] != got[key])
            yield from _shared(map(_of_a_value, pairs))[0]
        elif got.keys() < expected.keys() or expected.keys() < got.keys():
            id_ = "keys_missing" if len(got) < len(expected) else "extra_keys"
            yield Relation(id_, least=_LEAST_FOR_A_TENDENCY)
    elif isinstance(expected, set | frozenset) and isinstance(got, set | frozenset):
        if got < expected:
            yield Relation("items_missing", least=_LEAST_FOR_A_TENDENCY)
        if expected < got:
            yield Relation("extra_items", least=_LEAST_FOR_A_TENDENCY)


# The most telling come first.
_CONSTANTS = (_same_confusion, _same_wrong_answer, _same_right_answer, _confused)
_OF_ITEMS = (_of_ends, _of_contents, _of_one_place, _of_signs, _of_rows_of_numbers)
_FOR_SEQUENCES = (_unchanged, *_OF_ITEMS, *_CONSTANTS, _of_cells, _of_parts)
_FOR_NUMBERS = (_unchanged, _of_numbers, *_CONSTANTS, _of_sizes)
_FOR_TEXTS = (_unchanged, _of_texts, *_CONSTANTS, _of_parts)
_FOR_OTHERS = (_unchanged, _of_collections, *_CONSTANTS)
