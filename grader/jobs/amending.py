"""Makes the version of an exercise that an amendment asks for, and starts a regrade under it.

Leaving cases out moves grades, so that regrade waits for its preview. A hint moves none, so its
regrade is applied at once.
"""

import contextlib
import logging
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses.assignments import version_in_use
from grader.courses.submitting import contents_of
from grader.errors import ExerciseError, InputError, ServiceError
from grader.exercises import from_review
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise
from grader.exercises.from_review import FromReview, KeptHint, digest
from grader.exercises.suite import Suite
from grader.jobs import abilities, leases
from grader.judging.function import is_defined
from grader.judging.function_run import FunctionRun, Subject
from grader.judging.hints import always_raises
from grader.judging.judge import Judge
from grader.judging.kept_hints import behaviour_of
from grader.regrading import lifecycle
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.store.database import Database, now
from grader.store.leases import Lease, keeping, release, still_held
from grader.store.locks import locked
from grader.store.models import Amendment, Assignment, JobState, Regrade
from grader.store.versions import load_version, save_version

log = logging.getLogger(__name__)

_AGAIN = timedelta(seconds=5)


def amend_next(database: Database, tier: Tier, lease_seconds: float) -> None:
    without = abilities.lacking(tier)
    if not leases.due(database, Amendment, without=without):
        return
    with database.writing() as session:
        if not (wish := leases.take(session, Amendment, lease_seconds, without)):
            return
        held, assignment = Lease.of(wish), session.get_one(Assignment, wish.assignment_id)
        if _is_being_regraded(session, assignment):
            _put_off(session, wish)
            return
        exercise, suite = load_version(session, version_in_use(session, assignment) or "")
        files = list(contents_of(session, wish.submissions).values())
    try:
        with keeping(database, held, lease_seconds), Sandbox(tier) as sandbox:
            amended, suite = _amended(sandbox, exercise, suite, wish, files)
        _regrade(database, wish, assignment, amended, suite)
    except (InputError, ExerciseError) as refusal:
        with database.writing() as session:
            release(session, held, JobState.FAILED, str(refusal))
    except ServiceError:
        raise
    except Exception as error:
        log.warning("amending failed", extra={"amendment": held.job_id}, exc_info=True)
        leases.fail(database, held, leases.Trouble.GRADER, f"the grader failed: {error!r}")


def _is_being_regraded(session: Session, assignment: Assignment) -> bool:
    moving = select(Regrade.id).filter_by(assignment_id=assignment.id)
    return bool(session.scalar(moving.where(Regrade.state.in_(lifecycle.MOVING)).limit(1)))


def _put_off(session: Session, wish: Amendment) -> None:
    """It must build on the version that is coming, or it would drop what that one adds."""
    wish.lease, wish.tries, wish.due_at = None, 0, now(session) + _AGAIN


def _amended(
    sandbox: Sandbox, exercise: Exercise, suite: Suite, wish: Amendment, files: list[bytes]
) -> tuple[Exercise, Suite]:
    if wish.function not in suite.functions or not suite.functions[wish.function].has_cases:
        raise InputError(f"{wish.function} has no generated cases to go by")
    with Judge(sandbox, exercise, suite) as judge:
        runs = list(_runs(judge, wish.function, files))
    old = exercise.from_review
    new = _with_hint(old, wish, runs) if wish.hint else _without_cases(old, wish.function, runs)
    amended = Exercise(exercise.files | {from_review.FILE: new.as_text()})
    return amended, suite if wish.hint else build_suite(sandbox, amended)


def _runs(judge: Judge, name: str, files: list[bytes]) -> Iterator[FunctionRun]:
    task = judge.tasks[name]
    for content in files:
        with contextlib.closing(judge.load(judge.read(content), urgent=False)) as program:
            aliases = (
                each for each in task.manifest.aliases(name) if is_defined(task, program, each)
            )
            if written := next(aliases, ""):
                yield Subject(task, program, written).attempt()


def _with_hint(old: FromReview, wish: Amendment, runs: list[FunctionRun]) -> FromReview:
    # Any slip can make every case raise, so that is no likeness.
    shown = (behaviour_of(run.visible) for run in runs if not always_raises(run.visible))
    if not (behaviours := sorted(set(filter(None, shown)))):
        raise InputError("this group's code gives no wrong answers by which to know it again")
    kept = KeptHint(function=wish.function, text=wish.hint or "", behaviours=tuple(behaviours))
    return FromReview(left_out=old.left_out, hints=(*(h for h in old.hints if h != kept), kept))


def _without_cases(old: FromReview, name: str, runs: list[FunctionRun]) -> FromReview:
    """Those that most of these files fail, so that no one student's slip takes a case away."""
    failed = Counter(
        case
        for run in runs
        for case in {
            m.batch.cases[n].arguments for m in (run.visible, run.hidden) for n in m.faults
        }
    )
    if not (cases := {case for case, number in failed.items() if 2 * number > len(runs)}):
        raise InputError("these students no longer fail the same cases")
    if cases >= {case.arguments for case in runs[0].visible.batch.cases}:
        raise InputError("they fail every case, so none would be left: fix the reference instead")
    gone = sorted({*old.left_out.get(name, ()), *map(digest, cases)})
    return FromReview(left_out=old.left_out | {name: tuple(gone)}, hints=old.hints)


def _regrade(
    database: Database, taken: Amendment, seen: Assignment, amended: Exercise, suite: Suite
) -> None:
    with database.writing() as session:
        assignment = locked(session, seen)
        if not (wish := still_held(session, taken)):
            return
        if assignment.round_id != seen.round_id or _is_being_regraded(session, assignment):
            _put_off(session, wish)
            return
        save_version(session, amended, suite)
        regrade = lifecycle.start(
            session, assignment, amended.version, wish.actor_id, with_jobs=False
        )
        wish.state, wish.lease, wish.error, wish.regrade_id = JobState.DONE, None, None, regrade.id
        if wish.hint:
            _start_previews_again(session, assignment, wish)
            lifecycle.apply(session, regrade, True, wish.actor_id)
    lifecycle.open_jobs(database, regrade)


def _start_previews_again(session: Session, assignment: Assignment, hint: Amendment) -> None:
    """They were built without this hint, so that to apply one would drop it."""
    waiting = select(Amendment, Regrade).join(Regrade, Regrade.id == Amendment.regrade_id)
    waiting = waiting.where(Regrade.assignment_id == assignment.id, Amendment.id != hint.id)
    for wish, regrade in session.execute(waiting.where(Regrade.state == lifecycle.PREVIEW)).all():
        lifecycle.cancel(session, regrade, hint.actor_id)
        wish.state, wish.regrade_id, wish.tries, wish.due_at = JobState.OPEN, None, 0, now(session)
