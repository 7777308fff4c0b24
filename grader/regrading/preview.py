"""What a regrade does to each grade, and how far it has come. Nothing here changes anything."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.courses.proofs import objection_to_regrade
from grader.courses.queueing import Failed, failed_in
from grader.courses.uploads import doubt_about
from grader.grades.audit import moves_when_applied
from grader.grades.changes import Change, Direction, Grade, by_function, direction
from grader.grades.scoring import QUEUED, Attempt, Standing, never_lowered
from grader.grades.standings import max_score, standings, verdicts
from grader.people.enrolments import students
from grader.regrading.lifecycle import APPLYING, CANCELLED, PREVIEW, UNDOING
from grader.store.database import among, now
from grader.store.models import Assignment, Enrolment, Job, JobState, Regrade, Round, StoredVerdict
from grader.store.versions import exercise_of
from grader.text import count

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
class Preview:
    regrade: Regrade
    progress: Progress
    max_scores: tuple[float, float]  # before and after
    changes: list[Change]  # the greatest loss first, and last those that keep their share
    shielded: list[Change]  # an override or a kept score holds these scores where they are
    above_full_marks: list[Enrolment]  # their overrides were given with more points than there are
    statuses: Counter[tuple[str, str]]  # students, by status before and after
    waiting: int  # students who cannot be compared yet
    errors: Sequence[Failed]
    warning: str | None  # about the exercise's check
    objection: str | None = None  # why that check keeps it from being applied
    drops: str | None = None  # what staff added while reviewing, and the new version lacks

    @property
    def ups(self) -> int:
        return sum(change.direction is Direction.UP for change in self.changes)

    @property
    def downs(self) -> int:
        return sum(change.direction is Direction.DOWN for change in self.changes)

    @property
    def same(self) -> int:
        return self.statuses.total() - self.ups - self.downs

    @property
    def downs_never_lower(self) -> int | None:
        """None once that is decided. A late penalty may still lower a grade."""
        if self.regrade.state is not PREVIEW:
            return None
        outcomes = (direction(each.old, each.never_lowered or each.new) for each in self.changes)
        return sum(outcome is Direction.DOWN for outcome in outcomes)

    @property
    def no_longer_kept(self) -> int:
        """How many grades fall that an earlier regrade was not to lower."""
        fallen = (each.before.counted for each in self.changes if each.direction is Direction.DOWN)
        return sum(bool(attempt and attempt.kept) for attempt in fallen)

    @property
    def refusal(self) -> str | None:
        """Only while its cause is there: grader errors, or a check that does not allow it."""
        return self.regrade.refusal if self.errors or self.objection else None

    @property
    def by_function(self) -> dict[str, tuple[int, int]]:
        """How many grades go up by each, and how many go down."""
        counts: Counter[tuple[str, Direction]] = Counter()
        for change in self.changes:
            if change.direction is Direction.SAME:
                continue
            for function in change.functions:
                # A function that is passed moves a share too, if its points come, go or change.
                by_weight = function.direction is Direction.SAME and function.gain
                if by_weight and (function.gain > 0) == (change.direction is Direction.UP):
                    counts[function.name, change.direction] += 1
                elif function.direction is not Direction.SAME:
                    counts[function.name, function.direction] += 1
        names = (name for name, _ in counts)
        return {name: (counts[name, Direction.UP], counts[name, Direction.DOWN]) for name in names}


def preview(session: Session, regrade: Regrade, only: Collection[int] | None = None) -> Preview:
    """Once it has been applied, the grades are the audit trail's, and so they stay as they moved.

    Their causes come from the two rounds' verdicts on what had been submitted by then.
    """
    assignment = session.get_one(Assignment, regrade.assignment_id)
    rounds = (regrade.replaced_round_id or assignment.round_id, regrade.round_id)
    so_far = progress(session, regrade)  # first, so that `complete` is never ahead of the rest
    members = [] if regrade.state is CANCELLED else students(session, assignment.course_id)
    old_points, new_points = (max_score(session, each) for each in rounds)
    old_max, new_max = (each + assignment.rubric_points for each in (old_points, new_points))
    old, new = (
        standings(session, assignment, None, each, regrade.last_submission) for each in rounds
    )
    recorded = moves_when_applied(session, regrade) if regrade.replaced_round_id else None
    if recorded:
        members += _removed_since(session, assignment, recorded)
    members = [each for each in members if only is None or each.person_id in only]
    compared, waiting = [], 0
    for member in members:
        before, after = old[member.person_id], new[member.person_id]
        if not (before.attempts or before.override or member.person_id in (recorded or {})):
            continue
        if recorded is None and QUEUED in (before.status, after.status):
            waiting += 1
            continue
        change = Change(member, before, after, [], (old_max, new_max))
        if recorded is None:
            compared.append(_as_foreseen(change, regrade, new_points / (old_points or 1)))
        else:
            scores = recorded.get(member.person_id) or _unmoved(change)
            compared.append(replace(change, recorded=scores))
    listed = _explained(session, [each for each in compared if each.moves or _is_shielded(each)])
    version = session.get_one(Round, regrade.round_id).exercise_hash
    return Preview(
        regrade,
        so_far,
        (old_max, new_max),
        sorted((change for change in listed if change.moves), key=_greatest_loss_first),
        [change for change in listed if not change.moves],
        [member for member in members if _override_of(old[member.person_id]) > new_max],
        Counter((change.before.status, change.after.status) for change in compared),
        waiting,
        failed_in(session, assignment, regrade.round_id, only),
        doubt_about(session, assignment, version),
        objection_to_regrade(session, regrade) if regrade.state is PREVIEW else None,
        _dropped(session, *rounds) if regrade.state is PREVIEW else None,
    )


def _dropped(session: Session, old_round: int | None, new_round: int) -> str | None:
    before, after = (exercise_of(session, each) for each in (old_round, new_round))
    if not (before and after):
        return None
    old, new = before.from_review, after.from_review
    hints = {each.behaviours for each in old.hints} - {each.behaviours for each in new.hints}
    lost = [f"drops {count(len(hints), 'kept hint')}"] if hints else []
    for name, cases in old.left_out.items():
        if set(cases) - set(new.left_out.get(name, ())):
            lost.append(f"no longer leaves out cases of {name}")
    advice = (
        "To keep that, make your change with Edit under Exercise, which starts from what is in use."
    )
    return f"This version {' and '.join(lost)}. {advice}" if lost else None


def _removed_since(
    session: Session, assignment: Assignment, moved: Iterable[int]
) -> Sequence[Enrolment]:
    query = select(Enrolment).filter_by(course_id=assignment.course_id, active=False)
    return session.scalars(query.where(among(Enrolment.person_id, moved))).all()


def _as_foreseen(change: Change, regrade: Regrade, scale: float) -> Change:
    """Kept scores are stored when the grades move. Until then their effect is worked out here."""
    kept = never_lowered(change.before, change.after, scale)
    if regrade.state is APPLYING:
        return replace(change, after=kept) if regrade.never_lower else change
    return replace(change, never_lowered=Grade(kept.score, change.new.out_of))


def _unmoved(change: Change) -> tuple[float | None, float | None]:
    """The trail has no move for this student. If the rounds differ now, the cause came later."""
    score = change.before.score
    return (score, score) if score == change.after.score else (None, None)


def _is_shielded(change: Change) -> bool:
    if change.new.score is None:
        return False
    return change.kept or (change.overridden and _automatic(change) is not Direction.SAME)


def _automatic(change: Change) -> Direction:
    old = change.old._replace(score=change.before.automatic)
    return direction(old, change.new._replace(score=change.after.automatic))


def _override_of(standing: Standing) -> float:
    return (standing.score or 0) if standing.override else 0


def _greatest_loss_first(change: Change) -> tuple[bool, float]:
    return change.direction is Direction.SAME, change.new.share - change.old.share


def _explained(session: Session, changes: Sequence[Change]) -> list[Change]:
    causes = [_cause(change) for change in changes]
    stored = verdicts(session, (attempt for both in causes for attempt in both))
    explained = []
    for change, both in zip(changes, causes, strict=True):
        before, after = (stored.get(attempt.verdict_id) if attempt else None for attempt in both)
        explained.append(replace(change, functions=by_function(before, after)))
    return explained


def _cause(change: Change) -> list[Attempt | None]:
    """The one attempt that moves the score, in each round: the best that fell, or that rose."""
    cause = change.before.counted if _automatic(change) is Direction.DOWN else change.after.counted
    return [
        next((a for a in each.attempts if cause and a.submission_id == cause.submission_id), None)
        for each in (change.before, change.after)
    ]
