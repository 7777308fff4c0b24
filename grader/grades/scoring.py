"""The score that counts. Nothing here touches the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, Self

from grader.grades.terms import Terms
from grader.judging.verdict import Status
from grader.store.models import Override, Policy

QUEUED = "queued"
NOT_SUBMITTED = "not_submitted"
ROUNDING = 1e-3  # partial credit is rounded, so scaled scores this close are the same share
_UNUSED = (Status.SYNTAX_ERROR.value, Status.GRADER_ERROR.value)


class Credit(NamedTuple):
    """What an award adds to an attempt."""

    function: str
    points: float
    reason: str


class Marking(NamedTuple):
    """One student's marks by the rubric."""

    points: float | None = None
    is_complete: bool = False
    is_released: bool = False
    seen: frozenset[int] = frozenset()  # the submissions that they were given for


class Attempt(NamedTuple):
    submission_id: int
    filename: str
    received_at: datetime
    imported: bool = False
    marked_late: bool = False
    verdict_id: int | None = None
    status: str = QUEUED  # or a verdict's
    score: float | None = None
    error: str | None = None  # why the grader has given up on it
    kept: bool = False  # its score is from before a regrade that was not to lower it
    credits: tuple[Credit, ...] = ()

    @property
    def awarded(self) -> float:
        return sum(credit.points for credit in self.credits)

    @property
    def points(self) -> float | None:
        """Its score, with what staff have awarded it."""
        return round((self.score or 0) + self.awarded, 6) if self.credits else self.score

    @property
    def queued(self) -> bool:
        return self.status == QUEUED

    @property
    def is_used(self) -> bool:
        """Whether it counts towards the limit. One in the queue does, until it proves not to."""
        return self.status not in _UNUSED


def days_late(attempt: Attempt, terms: Terms) -> int:
    """A mark without a time counts as the least that it can mean, which any extension covers."""
    if attempt.imported:
        return int(attempt.marked_late and not terms.prolonged)
    return terms.days_late(attempt.received_at)


def earned(attempt: Attempt, terms: Terms) -> float | None:
    """Its points, less the penalty."""
    points = attempt.points
    if points and terms.late_penalty and (days := days_late(attempt, terms)):
        return round(points * (1 - terms.percent_off(days) / 100), 6)
    return points


def scaled(score: float, scale: float) -> float:
    """The same share of other full marks."""
    return score if scale == 1 else round(score * scale, 6)


@dataclass(frozen=True)
class Standing:
    attempts: Sequence[Attempt]  # as received
    terms: Terms
    override: Override | None
    counted: Attempt | None
    automatic: float | None  # the score, were there no override and no marks by hand
    override_scale: float = 1  # today's full marks, divided by those that the override was out of
    marking: Marking | None = None  # if there is a rubric

    @property
    def score(self) -> float | None:
        if self.override:
            return scaled(self.override.score, self.override_scale)
        if self.marking and self.marking.points is not None:
            return round((self.automatic or 0) + self.marking.points, 6)
        return self.automatic

    def as_released(self) -> Self:
        """As students and platforms have it: without marks that are not released."""
        if self.marking and not self.marking.is_released:
            return replace(self, marking=Marking())
        return self

    @property
    def awaits_marks(self) -> bool:
        """Whether the score is still to rise by marks. An override takes their place."""
        is_unmarked = self.marking and not self.marking.is_complete
        return bool(is_unmarked and self.attempts and not self.override)

    @property
    def marks_outdated(self) -> bool:
        """Whether another attempt counts than the one that was marked."""
        return bool(
            self.marking and self.counted and self.marking.seen - {self.counted.submission_id}
        )

    @property
    def needs_marking(self) -> bool:
        return self.awaits_marks or self.marks_outdated

    @property
    def status(self) -> str:
        """Queued while any attempt is, since that one may yet come to count."""
        if any(attempt.status == QUEUED for attempt in self.attempts):
            return QUEUED
        return self.counted.status if self.counted else NOT_SUBMITTED

    @property
    def days_late(self) -> int:
        return days_late(self.counted, self.terms) if self.counted else 0

    @property
    def used(self) -> int:
        return sum(attempt.is_used for attempt in self.attempts)

    @property
    def attempts_left(self) -> int | None:
        return self.terms.attempt_limit and max(0, self.terms.attempt_limit - self.used)

    @property
    def overridden_score(self) -> float | None:
        """The automatic score that the override replaced, out of today's full marks."""
        if not self.override or self.override.automatic is None:
            return None
        return scaled(self.override.automatic, self.override_scale)

    @property
    def override_outdated(self) -> bool:
        if not self.override:
            return False
        then, now = self.overridden_score, self.automatic
        if then is None or now is None:
            return then != now
        return abs(then - now) > ROUNDING


def stand(
    attempts: Sequence[Attempt],
    terms: Terms,
    override: Override | None = None,
    override_scale: float = 1,
    marking: Marking | None = None,
) -> Standing:
    counted = _counted(attempts, terms)
    automatic = earned(counted, terms) if counted else None
    return Standing(attempts, terms, override, counted, automatic, override_scale, marking)


def _counted(attempts: Sequence[Attempt], terms: Terms) -> Attempt | None:
    """The attempt that earns most after its penalty, and of equals the one received last.

    Where the latest counts, only the files that came last compete: an archive may bring several
    at one moment. The order of judging plays no part.
    """
    judged = [attempt for attempt in attempts if attempt.score is not None]
    if not judged:
        return attempts[-1] if attempts else None
    # A file that does not compile uses no attempt, so it displaces none.
    candidates = [attempt for attempt in judged if attempt.is_used or attempt.kept] or judged
    if terms.policy is Policy.LATEST:
        latest = candidates[-1].received_at
        candidates = [attempt for attempt in candidates if attempt.received_at == latest]
    best, best_score = candidates[-1], -1.0
    for attempt in reversed(candidates):
        # A penalty only takes away, so most attempts lose without a look at the calendar.
        if (attempt.points or 0) <= best_score:
            continue
        after_penalty = earned(attempt, terms) or 0
        if after_penalty > best_score:
            best, best_score = attempt, after_penalty
    return best


def with_kept_scores(
    attempts: Sequence[Attempt], kept_scores: Mapping[int, float]
) -> list[Attempt]:
    """No judged attempt scores less than its kept score. Those are by submission."""
    raised = []
    for attempt in attempts:
        kept_score = kept_scores.get(attempt.submission_id)
        if kept_score is not None and attempt.score is not None and kept_score > attempt.score:
            raised.append(attempt._replace(score=kept_score, kept=True))
        else:
            raised.append(attempt)
    return raised


def scores_to_keep(before: Standing, after: Standing, scale: float) -> dict[int, float]:
    """What keeps a student's share from falling in a regrade, by submission.

    `scale` is the new full marks divided by the old ones.
    """
    earlier = {each.submission_id: each.points for each in before.attempts if each.points}
    # The regrade may give the latest attempt its first score, which then displaces the one before.
    if before.terms.policy is Policy.LATEST and before.counted and after.counted:
        latest = after.counted.submission_id
        earlier[latest] = max(earlier.get(latest, 0), before.counted.points or 0)
    kept_scores = {}
    for attempt in after.attempts:
        # Without its award, so that this can still be taken back.
        kept_score = scaled(earlier.get(attempt.submission_id, 0), scale) - attempt.awarded
        if kept_score > (attempt.score or 0) + ROUNDING:
            kept_scores[attempt.submission_id] = kept_score
    return kept_scores


def never_lowered(before: Standing, after: Standing, scale: float) -> Standing:
    """What `after` becomes once those scores are kept."""
    if not (kept_scores := scores_to_keep(before, after, scale)):
        return after
    attempts = with_kept_scores(after.attempts, kept_scores)
    return stand(attempts, after.terms, after.override, after.override_scale, after.marking)
