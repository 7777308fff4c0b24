"""A few of a suite's cases, for its author to read."""

from typing import NamedTuple

from grader.exercises.display import show
from grader.exercises.script_display import show_case
from grader.exercises.suite import Case, FunctionSuite, Suite
from grader.sandbox.scripts import Seen
from grader.sandbox.values import decode
from grader.text import printable

_SHOWN, _CHARS = 8, 300


class CaseSample(NamedTuple):
    name: str
    cases: int
    tests: int
    shown: list[tuple[str, str]]  # each with what is expected


def samples_of(suite: Suite) -> list[CaseSample]:
    return [_sample(name, own) for name, own in suite.functions.items()]


def _sample(name: str, suite: FunctionSuite) -> CaseSample:
    """From the simplest to the largest."""
    cases = list(dict.fromkeys(suite.visible.cases))
    places = sorted({(len(cases) - 1) * step // (_SHOWN - 1) for step in range(_SHOWN)})
    written = name.partition(".")[0]
    shown = [
        (printable(show_case(written, decode(case.arguments)), _CHARS), _expected(case))
        for case in (cases[place] for place in places if cases)
    ]
    return CaseSample(name, len(cases) + len(set(suite.hidden.cases)), len(suite.tests), shown)


def _expected(case: Case) -> str:
    """Of a script, only what its last step gives."""
    outcome, printed = decode(case.expected), case.printed
    if case.is_script:
        last = Seen(*outcome[-1])
        outcome, printed = last.outcome, last.printed
    return printable(printed.rstrip(), _CHARS) if printed.strip() else show(outcome, _CHARS)
