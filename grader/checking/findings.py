"""What checking an exercise has to say."""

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
    paste: tuple[str, ...] = ()  # lines for exercise.toml
    verdict: Verdict | None = None  # the feedback that shows what went wrong


_ADAPTER = TypeAdapter(list[Finding])


def to_data(findings: Iterable[Finding]) -> list[Any]:
    """For storing. An author's text may hold anything, so it is made harmless first."""
    cleaned = [
        replace(
            each,
            text=printable(each.text),
            diff=tuple(one_line(line.expandtabs(4)) for line in each.diff),
            paste=tuple(map(one_line, each.paste)),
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
    return Finding(Outcome.ADVICE, text)


def failed(text: str, verdict: Verdict | None = None) -> Finding:
    return Finding(Outcome.FAILED, text, verdict=verdict)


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
