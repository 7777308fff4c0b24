"""What a regrade does to each grade, and how far it has come. Nothing here changes anything."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.courses.people import students
from grader.courses.queueing import Failed, failed_in
from grader.courses.regrading import CANCELLED, UNDOING
from grader.courses.scoring import QUEUED, Attempt, Standing
from grader.courses.standings import max_score, standings, verdicts
from grader.courses.uploads import doubt_about
from grader.feedback.as_json import Json, counterexample_json
from grader.feedback.catalogue import points
from grader.judging.verdict import Counterexample, FunctionVerdict, Verdict
from grader.language import Language
from grader.store.database import now
from grader.store.models import Assignment, Enrolment, Job, JobState, Regrade, Round, StoredVerdict

_RECENT = timedelta(minutes=1)


@dataclass(frozen=True)
class Progress:
    done: int
    total: int  # of distinct files
    seconds_left: int | None  # unknown while no worker is at it

    @property
    def complete(self) -> bool:
        return self.done == self.total


def progress(session: Session, regrade: Regrade) -> Progress:
    undoing = regrade.state is UNDOING
    round_id = regrade.replaced_round_id if undoing else regrade.round_id
    counts = select(func.count(), func.count().filter(Job.state == JobState.OPEN))
    total, left = session.execute(counts.where(Job.round_id == round_id)).one()
    moment, at = now(session), StoredVerdict.created_at
    recent = select(func.count(), func.min(at)).where(StoredVerdict.round_id == round_id)
    judged, since = session.execute(recent.where(at > moment - _RECENT)).one()
    seconds = round(left * (moment - since).total_seconds() / judged) if judged > 1 else None
    return Progress(total - left, total, seconds if left else 0)


@dataclass(frozen=True)
class FunctionChange:
    name: str
    before: FunctionVerdict | None
    after: FunctionVerdict | None

    @property
    def gain(self) -> float:
        return (self.after.score if self.after else 0) - (self.before.score if self.before else 0)

    @property
    def worth(self) -> str:
        """Empty, unless the function's own points have changed."""
        if not (self.before and self.after) or self.before.max_score == self.after.max_score:
            return ""
        return f"now worth {self.after.max_score:g}, and was {self.before.max_score:g}"

    @property
    def case(self) -> Counterexample | None:
        """The call that now fails or, where points are gained, the one that failed."""
        failing = self.before if self.gain > 0 else self.after
        return failing.counterexample if failing else None


@dataclass(frozen=True)
class Change:
    member: Enrolment
    before: Standing
    after: Standing
    functions: list[FunctionChange]

    @property
    def gain(self) -> float:
        return (self.after.score or 0) - (self.before.score or 0)

    @property
    def other_attempt(self) -> bool:
        """Whether another attempt counts than before."""
        old, new = self.before.counted, self.after.counted
        return bool(old and new and old.submission_id != new.submission_id)


@dataclass(frozen=True)
class Preview:
    regrade: Regrade
    progress: Progress
    max_scores: tuple[float, float]  # before and after
    changes: list[Change]  # the greatest loss first
    shielded: list[Change]  # an override or a floor keeps these scores where they are
    above_full_marks: list[Enrolment]  # their overrides keep their points, and the maximum falls
    statuses: Counter[tuple[str, str]]  # students, by status before and after
    waiting: int  # students who cannot be compared yet
    errors: Sequence[Failed]
    warning: str | None  # about the exercise's check

    @property
    def ups(self) -> int:
        return sum(change.gain > 0 for change in self.changes)

    @property
    def downs(self) -> int:
        return len(self.changes) - self.ups

    @property
    def by_function(self) -> dict[str, tuple[int, int]]:
        """How many go up, and how many down."""
        moves = [each for change in self.changes for each in change.functions]
        counts = Counter((each.name, each.gain > 0) for each in moves)
        return {each.name: (counts[each.name, True], counts[each.name, False]) for each in moves}


def preview(session: Session, regrade: Regrade) -> Preview:
    """Once it has been applied, this compares the two rounds on what had been submitted by then."""
    assignment = session.get_one(Assignment, regrade.assignment_id)
    rounds = (regrade.replaced_round_id or assignment.round_id, regrade.round_id)
    so_far = progress(session, regrade)  # first, so that `complete` is never ahead of the rest
    members = [] if regrade.state is CANCELLED else students(session, assignment.course_id)
    old, new = (
        standings(session, assignment, None, each, regrade.last_submission) for each in rounds
    )
    pairs = [(m, old[m.person_id], new[m.person_id]) for m in members if old[m.person_id].attempts]
    judged = [pair for pair in pairs if QUEUED not in (pair[1].status, pair[2].status)]
    moved = [
        (member, before, after)
        for member, before, after in judged
        if before.automatic != after.automatic or (after.counted and after.counted.kept)
    ]
    causes = [_cause(before, after) for _, before, after in moved]
    stored = verdicts(session, (attempt for both in causes for attempt in both))
    changes = [
        Change(*who, _by_function(*(stored.get(each and each.verdict_id) for each in both)))
        for who, both in zip(moved, causes, strict=True)
    ]
    version = session.get_one(Round, regrade.round_id).exercise_hash
    most = max_score(session, regrade.round_id)
    return Preview(
        regrade,
        so_far,
        (max_score(session, rounds[0]), most),
        sorted((c for c in changes if c.before.score != c.after.score), key=lambda c: c.gain),
        [change for change in changes if change.before.score == change.after.score],
        [member for member in members if (new[member.person_id].score or 0) > most],
        Counter((before.status, after.status) for _, before, after in judged),
        len(pairs) - len(judged),
        failed_in(session, assignment, regrade.round_id),
        doubt_about(session, assignment, version),
    )


def _cause(before: Standing, after: Standing) -> list[Attempt | None]:
    """The one attempt that moves the score, in each round: the best that fell, or that rose."""
    fell = (after.automatic or 0) < (before.automatic or 0)
    cause = (before if fell else after).counted
    return [
        next((a for a in each.attempts if cause and a.submission_id == cause.submission_id), None)
        for each in (before, after)
    ]


def _by_function(before: Verdict | None, after: Verdict | None) -> list[FunctionChange]:
    if not (before and after):
        return []
    old, new = ({f.name: f for f in verdict.functions} for verdict in (before, after))
    every = (FunctionChange(name, old.get(name), new.get(name)) for name in new | old)
    return [change for change in every if change.gain]


def preview_json(seen: Preview, language: Language) -> Json:
    """As the command line and the API give it. Fields may be added, and never change."""

    def number(score: float | None) -> float | None:
        return None if score is None else points(score)

    def listed(changes: Iterable[Change]) -> list[Json]:
        return [
            {
                "student": change.member.student,
                "before": number(change.before.score),
                "after": number(change.after.score),
                "other_attempt": change.other_attempt,
                "functions": [
                    {
                        "name": each.name,
                        "before": each.before and each.before.status.value,
                        "after": each.after and each.after.status.value,
                        "gain": points(round(each.gain, 6)),
                        "counterexample": each.case
                        and counterexample_json(each.case, language, False),
                    }
                    for each in change.functions
                ],
            }
            for change in changes
        ]

    regrade, statuses = seen.regrade, sorted(seen.statuses.items())
    return {
        "id": regrade.id,
        "state": regrade.state.value,
        "never_lower": regrade.never_lower,
        "refusal": regrade.refusal,
        "warning": seen.warning,
        **vars(seen.progress),
        "waiting": seen.waiting,
        "max_score_before": points(seen.max_scores[0]),
        "max_score_after": points(seen.max_scores[1]),
        "changes": listed(seen.changes),
        "shielded": listed(seen.shielded),
        "above_full_marks": [member.student for member in seen.above_full_marks],
        "statuses": [{"before": a, "after": b, "students": n} for (a, b), n in statuses],
        "errors": [each.as_json() for each in seen.errors],
    }
