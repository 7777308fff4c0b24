"""What a regrade does to one student's grade, and why. Nothing here touches the database."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from grader.grades.scoring import ROUNDING, Standing
from grader.judging.verdict import Counterexample, FunctionVerdict, Status, Verdict
from grader.store.models import Enrolment


class Direction(StrEnum):
    DOWN = "down"
    UP = "up"
    SAME = "same"


class Grade(NamedTuple):
    score: float | None
    out_of: float

    @property
    def share(self) -> float:
        return self.score / self.out_of if self.score and self.out_of else 0


def direction(old: Grade, new: Grade) -> Direction:
    """A grade is a share of full marks: from 10 of 10 to 12 of 14 is down."""
    points = (new.share - old.share) * new.out_of
    if abs(points) <= ROUNDING:
        return Direction.SAME
    return Direction.UP if points > 0 else Direction.DOWN


@dataclass(frozen=True)
class FunctionChange:
    name: str
    before: FunctionVerdict | None
    after: FunctionVerdict | None

    @property
    def gain(self) -> float:
        return (self.after.score if self.after else 0) - (self.before.score if self.before else 0)

    @property
    def direction(self) -> Direction:
        """Of the share of its own points. A function costs nothing where it is absent."""

        def grade(function: FunctionVerdict | None) -> Grade:
            if not function or not function.max_score:
                return Grade(1, 1)
            return Grade(function.score, function.max_score)

        return direction(grade(self.before), grade(self.after))

    @property
    def worth(self) -> str:
        """Empty, unless the function's own points have changed."""
        if self.before and self.after:
            if self.before.max_score == self.after.max_score:
                return ""
            return f"now worth {self.after.max_score:g}, and was {self.before.max_score:g}"
        if self.after:
            return f"worth {self.after.max_score:g}"
        return f"was worth {self.before.max_score:g}" if self.before else ""

    @property
    def case(self) -> Counterexample | None:
        """The call that now fails or, where the function does better, the one that failed."""
        failing = self.before if self.direction is Direction.UP else self.after
        return failing.counterexample if failing else None


def by_function(before: Verdict | None, after: Verdict | None) -> list[FunctionChange]:
    """The functions whose score or points differ."""
    if not (before and after):
        return []
    old, new = ({f.name: f for f in verdict.functions} for verdict in (before, after))
    every = (FunctionChange(name, old.get(name), new.get(name)) for name in new | old)
    return [change for change in every if change.gain or change.worth]


@dataclass(frozen=True)
class Change:
    member: Enrolment
    before: Standing
    after: Standing
    functions: list[FunctionChange]
    max_scores: tuple[float, float] = (1, 1)  # before and after
    recorded: tuple[float | None, float | None] | None = None  # the scores as they really moved
    never_lowered: Grade | None = None  # `new` if no grade is lowered, while that can be chosen

    @property
    def old(self) -> Grade:
        return Grade(self.recorded[0] if self.recorded else self.before.score, self.max_scores[0])

    @property
    def new(self) -> Grade:
        return Grade(self.recorded[1] if self.recorded else self.after.score, self.max_scores[1])

    @property
    def gain(self) -> float:
        """In points."""
        return (self.new.score or 0) - (self.old.score or 0)

    @property
    def direction(self) -> Direction:
        return direction(self.old, self.new)

    @property
    def moves(self) -> bool:
        """Whether the score or the share is another."""
        return self.old.score != self.new.score or self.direction is not Direction.SAME

    @property
    def other_attempt(self) -> bool:
        """Whether another attempt counts than before."""
        old, new = self.before.counted, self.after.counted
        return bool(old and new and old.submission_id != new.submission_id)

    @property
    def overridden(self) -> bool:
        """An override that was given after the grade had moved explains nothing."""
        return bool(self.after.override) and self.direction is Direction.SAME

    @property
    def kept(self) -> bool:
        return bool(self.after.counted and self.after.counted.kept and not self.overridden)

    @property
    def remarks(self) -> list[str]:
        """The causes that `functions` does not give."""
        if self.overridden:
            return ["Overridden, so it keeps its share."]
        old, new, remarks = self.before.counted, self.after.counted, []
        if self.kept:
            remarks.append("Not lowered.")
        elif old and old.kept and self.direction is Direction.DOWN:
            remarks.append("An earlier regrade kept this score up, and this one does not.")
        if old and old.status == Status.GRADER_ERROR:
            remarks.append("It had ended in a grader error.")
        if new and new.status == Status.GRADER_ERROR:
            remarks.append("It ends in a grader error.")
        if self.other_attempt:
            remarks.append("Another attempt now counts.")
        return remarks
