"""A draft's surviving mutants, sorted by what its author can do about them."""

import textwrap
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from grader.checking.findings import Finding


class Remedy(StrEnum):
    """The most pressing first."""

    ADD_CASE = "add_case"  # an allowed input shows that the change is a mistake
    WEIGH_CASE = "weigh_case"  # an input shows it, but the statement may not allow that one
    READ = "read"  # no input was sought
    ACCEPT = "accept"  # one was sought, and not found


class MissedChange(NamedTuple):
    finding: Finding
    after: str


class ChangedPlace(NamedTuple):
    file: str
    line: int
    before: str
    changes: list[MissedChange]


def _remedy(finding: Finding) -> Remedy:
    if finding.case:
        return Remedy.ADD_CASE
    if finding.doubtful_case:
        return Remedy.WEIGH_CASE
    return Remedy.ACCEPT if finding.seems_harmless else Remedy.READ


def _side(finding: Finding, sign: str) -> str:
    return textwrap.dedent("\n".join(line[2:] for line in finding.diff if line.startswith(sign)))


def missed_changes(findings: Iterable[Finding]) -> dict[Remedy, list[ChangedPlace]]:
    """The changes of one piece of code stand together, so that it is shown once."""
    groups: dict[Remedy, dict[tuple[str, int, str], ChangedPlace]] = {each: {} for each in Remedy}
    for finding in (each for each in findings if each.mutant):
        key = finding.file, finding.line, _side(finding, "-")
        place = groups[_remedy(finding)].setdefault(key, ChangedPlace(*key, []))
        place.changes.append(MissedChange(finding, _side(finding, "+")))
    return {remedy: list(places.values()) for remedy, places in groups.items() if places}
