"""What checking an exercise has to say."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter

from grader.judging.verdict import Verdict
from grader.text import one_line, printable


class Outcome(StrEnum):
    PASSED = "passed"
    ADVICE = "advice"  # worth a look, and no reason to fail
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    text: str
    diff: tuple[str, ...] = ()  # lines that start with - or +
    paste: tuple[str, ...] = ()  # lines for a file, or for the shell
    verdict: Verdict | None = None  # the feedback that shows what went wrong
    file: str = ""
    line: int = 0  # 0 if it is about the whole file
    mutant: str = ""  # its key under [equivalent]
    case: str = ""  # a family that catches the mutant, to append to cases.py
    doubtful_case: str = ""  # the same, where nothing shows that the statement allows its input
    seems_harmless: bool = False  # an input that catches the mutant was sought, and not found
    failing_input: str = ""  # that of `case` or `doubtful_case`, as feedback would show it


_ADAPTER = TypeAdapter(list[Finding])
# Errors leave the sandbox as text, and each that has a place starts with it.
_PLACE = re.compile(r"([\w./-]+\.(?:py|toml|md))(?:, line (\d{1,9}))?(?=[:, ])")
_TOML_LINE = re.compile(r"\(at line (\d{1,9}), column \d+\)$")


def to_data(findings: Iterable[Finding]) -> list[Any]:
    """For storing. An author's text may hold anything, so it is made harmless first."""
    cleaned = [
        replace(
            each,
            text=printable(each.text),
            diff=tuple(one_line(line.expandtabs(4)) for line in each.diff),
            paste=tuple(map(one_line, each.paste)),
            failing_input=printable(each.failing_input),
        )
        for each in findings
    ]
    data: list[Any] = _ADAPTER.dump_python(cleaned, mode="json", exclude_defaults=True)
    return data


def from_data(data: object) -> list[Finding]:
    return _ADAPTER.validate_python(data)


def passed(text: str) -> Finding:
    return Finding(Outcome.PASSED, text)


def advice(text: str) -> Finding:
    return _placed(Finding(Outcome.ADVICE, text))


def failed(text: str, verdict: Verdict | None = None) -> Finding:
    return _placed(Finding(Outcome.FAILED, text, verdict=verdict))


def _placed(finding: Finding) -> Finding:
    if not (place := _PLACE.match(finding.text)):
        return finding
    in_toml = _TOML_LINE.search(finding.text)
    return replace(finding, file=place[1], line=int(place[2] or (in_toml[1] if in_toml else 0)))


# Stored checks are recognised by these two, so their words never change.
REFERENCE_PASSES = passed("The reference gets full marks")
MUTANTS_NOT_TRIED = advice(
    "Mutants of the reference were not tried. `grader check` and an upload do that too."
)


def problems(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.outcome is Outcome.FAILED]


def reference_passes(findings: Sequence[Finding]) -> bool:
    """False too if the check ended before it could judge the reference."""
    return REFERENCE_PASSES in findings


def tried_mutants(findings: Sequence[Finding]) -> bool:
    return MUTANTS_NOT_TRIED not in findings


def is_full_pass(findings: Sequence[Finding]) -> bool:
    return reference_passes(findings) and tried_mutants(findings) and not problems(findings)
