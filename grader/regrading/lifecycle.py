"""A regrade's life.

    preview ─▶ applying ─▶ applied ─▶ undoing ─▶ undone        preview, applying ─▶ cancelled

Starting makes a new round, with a job for each source. Applying and undoing only note the wish and
open the jobs that their target lacks. `advance`, which workers keep trying, then moves the
assignment's one pointer under the lock that submitting takes. So every grade moves at once, a
restart loses nothing, and the old round's verdicts are there to go back to.

Asking for what is so already does nothing, so any request may be sent twice.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, exists, func, insert, literal, or_, select
from sqlalchemy.orm import Session

from grader.courses import proofs, queueing
from grader.courses.queueing import Priority
from grader.errors import InputError, NotFoundError, OutOfTurnError
from grader.grades import audit
from grader.grades.scoring import scores_to_keep
from grader.grades.standings import Standings, max_score, read_ahead, standings
from grader.grades.trials import graded_people
from grader.grades.watching import watching
from grader.store.database import Database, among, now
from grader.store.locks import locked
from grader.store.models import (
    Assignment,
    Job,
    JobState,
    KeptScore,
    Regrade,
    RegradeState,
    Round,
    StoredVerdict,
    Submission,
)
from grader.store.slices import write_in_slices
from grader.text import count

PREVIEW, APPLYING, APPLIED, UNDOING, UNDONE, CANCELLED = RegradeState
MOVING = (APPLYING, UNDOING)
_MAX_PREVIEWS = 5  # each has every new submission judged once more
_MAX_ID = 2**31 - 1


def start(
    session: Session,
    assignment: Assignment,
    version: str | None,
    actor_id: int | None,
    with_jobs: bool = True,
) -> Regrade:
    """Under that version of an exercise, or else the current one.

    A large class has too many jobs for one transaction: start without, and then call `open_jobs`.
    """
    assignment, moment = locked(session, assignment), now(session)
    if not assignment.round_id:
        raise InputError("this assignment has no exercise yet")
    version = version or session.get_one(Round, assignment.round_id).exercise_hash
    previews = [
        each for each in regrades_of(session, assignment) if each[0].state in (PREVIEW, APPLYING)
    ]
    if same := [regrade for regrade, its_version in previews if its_version == version]:
        return same[0]
    if len(previews) >= _MAX_PREVIEWS:
        raise OutOfTurnError(f"{len(previews)} regrades are waiting already: apply or cancel one")
    new = Round(assignment_id=assignment.id, exercise_hash=version, created_at=moment)
    session.add(new)
    session.flush()
    regrade = Regrade(assignment_id=assignment.id, round_id=new.id, state=PREVIEW)
    regrade.actor_id, regrade.created_at, regrade.decided_at = actor_id, moment, moment
    session.add(regrade)
    session.flush()
    if with_jobs:
        queueing.open_missing(session, assignment.id, new.id, Priority.REGRADE)
    audit.record(session, assignment, actor_id, f"Regrade {regrade.id} started")
    return regrade


def open_jobs(database: Database, regrade: Regrade) -> None:
    """In slices. If this is cut short, starting the regrade again or applying it does the rest."""
    with database.reading() as session:
        query = select(Submission.id).filter_by(assignment_id=regrade.assignment_id)
        submission_ids = session.scalars(query.order_by(Submission.id)).all()

    def write(session: Session, part: Sequence[int]) -> None:
        found = find(session, regrade.id)
        assignment = _lock(session, found)
        if found.state is PREVIEW:
            queueing.open_missing(session, assignment.id, found.round_id, Priority.REGRADE, part)

    write_in_slices(database, submission_ids, write, largest=5000)


def regrades_of(session: Session, assignment: Assignment) -> Sequence[tuple[Regrade, str]]:
    """Each with its exercise's version, the newest first."""
    query = select(Regrade, Round.exercise_hash).join(Round, Round.id == Regrade.round_id)
    query = query.where(Regrade.assignment_id == assignment.id).order_by(Regrade.id.desc())
    return [(regrade, version) for regrade, version in session.execute(query)]


def find(session: Session, id_: int, assignment: Assignment | None = None) -> Regrade:
    regrade = session.get(Regrade, id_) if 0 < id_ <= _MAX_ID else None
    if not regrade or (assignment and regrade.assignment_id != assignment.id):
        raise NotFoundError(f"there is no regrade {id_}")
    return regrade


def _lock(session: Session, regrade: Regrade) -> Assignment:
    assignment = locked(session, session.get_one(Assignment, regrade.assignment_id))
    session.refresh(regrade)
    return assignment


def _decide(session: Session, regrade: Regrade, state: RegradeState, actor_id: int | None) -> None:
    others = select(Regrade.id).filter_by(assignment_id=regrade.assignment_id)
    if other := session.scalar(others.where(Regrade.state.in_(MOVING))):
        raise OutOfTurnError(f"regrade {other} is moving the grades: wait for that to end")
    regrade.state, regrade.actor_id, regrade.refusal = state, actor_id, None
    queueing.open_missing(session, regrade.assignment_id, _target(regrade), Priority.REGRADE)
    regrade.decided_at = now(session)
    advance(session, regrade)


def apply(session: Session, regrade: Regrade, never_lower: bool, actor_id: int | None) -> None:
    _lock(session, regrade)
    if regrade.state in (APPLYING, APPLIED):
        if regrade.never_lower != never_lower:
            how = "never to lower a grade" if regrade.never_lower else "with its lower grades"
            raise OutOfTurnError(f"regrade {regrade.id} is {regrade.state} already, {how}")
    elif regrade.state is PREVIEW:
        proofs.require_for_regrade(session, regrade)
        regrade.never_lower = never_lower
        _decide(session, regrade, APPLYING, actor_id)
    else:
        raise OutOfTurnError(f"regrade {regrade.id} is {regrade.state}: start a new one")


def undo(session: Session, regrade: Regrade, actor_id: int | None) -> None:
    assignment = _lock(session, regrade)
    if regrade.state in (UNDOING, UNDONE):
        return
    if regrade.state is not APPLIED:
        raise OutOfTurnError(f"regrade {regrade.id} has not been applied, so it has moved no grade")
    if assignment.round_id != regrade.round_id:
        if later := session.scalar(select(Regrade.id).filter_by(round_id=assignment.round_id)):
            raise OutOfTurnError(
                f"regrade {later} has replaced regrade {regrade.id}: undo that first"
            )
        raise OutOfTurnError(f"another exercise has replaced regrade {regrade.id}")
    _decide(session, regrade, UNDOING, actor_id)


def cancel(session: Session, regrade: Regrade, actor_id: int | None) -> None:
    assignment = _lock(session, regrade)
    if regrade.state in (PREVIEW, APPLYING):
        regrade.state, regrade.actor_id, regrade.decided_at = CANCELLED, actor_id, now(session)
        regrade.refusal = None
        session.execute(delete(Job).filter_by(round_id=regrade.round_id, state=JobState.OPEN))
        audit.record(session, assignment, actor_id, f"Regrade {regrade.id} cancelled")
    elif regrade.state is not CANCELLED:
        advice = ": undo it instead" if regrade.state is APPLIED else ""
        raise OutOfTurnError(f"regrade {regrade.id} is {regrade.state}{advice}")


def _target(regrade: Regrade) -> int:
    if regrade.state is UNDOING and regrade.replaced_round_id:
        return regrade.replaced_round_id
    return regrade.round_id


def _has_verdict(round_id: int | None) -> ColumnElement[bool]:
    return exists().where(
        StoredVerdict.round_id == round_id, StoredVerdict.source_hash == Job.source_hash
    )


def _is_ready(session: Session, regrade: Regrade, current: int | None) -> bool:
    """All that was there at the decision is judged, and nobody would trade a grade for `queued`.

    What has come since and has no grade yet is not waited for, so a busy class holds up nothing.
    """
    if regrade.state is APPLYING and proofs.regrade_must_wait(session, regrade):
        return False
    target = Job.round_id == _target(regrade)
    earlier = (target | (Job.round_id == current)) & (Job.created_at <= regrade.decided_at)
    waiting = or_(earlier, target & _has_verdict(current))
    return not session.scalar(select(Job.id).where(Job.state == JobState.OPEN, waiting).limit(1))


def advance(session: Session, regrade: Regrade) -> None:
    """Moves the grades, if that is wished for and can be done now."""
    session.flush()
    assignment = _lock(session, regrade)
    if regrade.state not in MOVING or not _is_ready(session, regrade, assignment.round_id):
        return
    target, applying = _target(regrade), regrade.state is APPLYING
    if applying and (objection := proofs.objection_to_regrade(session, regrade)):
        regrade.state, regrade.refusal = PREVIEW, f"it was not applied, because {objection}"
        return
    if applying and (lost := _grades_at_stake(session, assignment, target)):
        regrade.state = PREVIEW
        regrade.refusal = (
            f"it was not applied, because {count(lost, 'graded file')} would be left with a grader "
            "error: retry, or fix the exercise and start again"
        )
        return
    regrade.state = APPLIED if applying else UNDONE
    what = f"Regrade {regrade.id} {regrade.state}"
    if applying and regrade.never_lower:
        what += ", lowering no grade"
    with watching(session, assignment, regrade.actor_id, what, regrade_id=regrade.id) as old:
        if applying:
            if regrade.never_lower:
                _keep_scores(session, assignment, old, target)
            regrade.replaced_round_id = assignment.round_id
            last = select(func.max(Submission.id)).filter_by(assignment_id=assignment.id)
            regrade.last_submission = session.scalar(last) or 0
        assignment.round_id = target


def _grades_at_stake(session: Session, assignment: Assignment, target: int) -> int:
    """How many graded files the target round failed on. Staff's trials count nowhere."""
    students = graded_people(assignment.course_id)
    of_student = exists().where(
        Submission.assignment_id == assignment.id,
        Submission.source_hash == Job.source_hash,
        Submission.person_id.in_(students),
    )
    failed = select(func.count()).where(Job.round_id == target, Job.state == JobState.FAILED)
    return session.scalars(failed.where(_has_verdict(assignment.round_id), of_student)).one()


def _keep_scores(session: Session, assignment: Assignment, old: Standings, target: int) -> None:
    new = standings(session, assignment, round_id=target)
    scale = max_score(session, target) / (max_score(session, assignment.round_id) or 1)
    # A class has many attempts and few scores, so a statement for each score is much the quickest.
    by_kept_score = defaultdict(list)
    for person_id, before in old.items():
        for submission_id, kept_score in scores_to_keep(before, new[person_id], scale).items():
            by_kept_score[kept_score].append(submission_id)
    for kept_score, submission_ids in by_kept_score.items():
        rows = select(literal(target), Submission.id, literal(kept_score))
        rows = rows.where(among(Submission.id, submission_ids))
        session.execute(insert(KeptScore).from_select(["round_id", "submission_id", "score"], rows))


def prepare(database: Database, id_: int, assignment: Assignment | None = None) -> None:
    """Call this ahead of the transaction that applies or undoes, to keep that one short."""
    with database.reading() as session:
        regrade = find(session, id_, assignment)
        assignment = session.get_one(Assignment, regrade.assignment_id)
    read_ahead(database, assignment, regrade.replaced_round_id or regrade.round_id)


_MOVING_REGRADES = (
    select(Regrade, Assignment.round_id).join(Assignment).where(Regrade.state.in_(MOVING))
)


def advance_all(database: Database) -> None:
    """Looks before it locks, so that a long wait holds up no submission."""
    with database.reading() as session:
        ready = [
            each.id
            for each, current in session.execute(_MOVING_REGRADES).all()
            if _is_ready(session, each, current)
        ]
    for id_ in ready:
        prepare(database, id_)
        with database.writing() as session:
            if regrade := session.get(Regrade, id_):
                advance(session, regrade)
