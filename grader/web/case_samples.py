"""A few of a suite's cases, for its author to read."""

from typing import NamedTuple, TypeVar

from grader.exercises.display import show
from grader.exercises.script_display import Listing, show_case
from grader.exercises.suite import Case, FunctionSuite, Suite
from grader.sandbox.scripts import Script, Seen
from grader.sandbox.values import Raised, decode
from grader.text import printable

_SHOWN, _CHARS = 8, 300
_SHOWN_SCRIPTS, _SHOWN_STEPS = 3, 8
_Item = TypeVar("_Item")


class Steps(NamedTuple):
    """The start of a case that has several, as a class's do."""

    shown: list[tuple[str, str]]  # each with what is expected
    left_out: int


class CaseSample(NamedTuple):
    name: str
    cases: int
    tests: int
    shown: list[tuple[str, str]]  # each with what is expected
    scripts: list[Steps]


def samples_of(suite: Suite) -> list[CaseSample]:
    return [_sample(name, own) for name, own in suite.functions.items()]


def _sample(name: str, suite: FunctionSuite) -> CaseSample:
    cases, written = list(dict.fromkeys(suite.visible.cases)), name.partition(".")[0]
    shown, scripts = [], []
    for case in _spread(cases, _SHOWN):
        given = decode(case.arguments)
        if case.is_script and len((script := Script.from_data(given)).steps) > 1:
            scripts.append(_steps(written, script, case))
        else:
            shown.append((printable(show_case(written, given), _CHARS), _expected(case)))
    total = len(cases) + len(set(suite.hidden.cases))
    return CaseSample(name, total, len(suite.tests), shown, _spread(scripts, _SHOWN_SCRIPTS))


def _spread(items: list[_Item], most: int) -> list[_Item]:
    """From the simplest to the largest."""
    places = sorted({(len(items) - 1) * step // (most - 1) for step in range(most)})
    return [items[place] for place in places if items]


def _steps(written: str, script: Script, case: Case) -> Steps:
    listing, shown = Listing(written, script.steps), []
    for step, expected in zip(script.steps[:_SHOWN_STEPS], decode(case.expected), strict=False):
        seen = Seen(*expected)
        is_silent = not seen.printed.strip() and not isinstance(seen.outcome, Raised)
        words = _in_words(listing.renamed(seen.outcome), seen.printed)
        # As at Python's prompt, where an assignment shows nothing.
        shown.append(
            (printable(listing.line(step), _CHARS), "" if step.bind and is_silent else words)
        )
    return Steps(shown, len(script.steps) - len(shown))


def _expected(case: Case) -> str:
    if case.is_script:
        last = Seen(*decode(case.expected)[-1])
        return _in_words(last.outcome, last.printed)
    return _in_words(decode(case.expected), case.printed)


def _in_words(outcome: object, printed: str) -> str:
    if printed.strip():
        return printable(printed.rstrip(), _CHARS)
    value = show(outcome, _CHARS)
    return f"raises {value}" if isinstance(outcome, Raised) else value
