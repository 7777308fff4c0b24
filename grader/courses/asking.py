"""Takes in a request for help, and reads what came of it. None of this uses an attempt."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.courses.submitting import RefusedError, obstacle
from grader.diagnosis.results import Help
from grader.diagnosis.trying import MAX_TYPED_CHARS
from grader.diagnosis.watching import can_be_watched
from grader.errors import NotFoundError
from grader.exercises.manifest import MAX_SOURCE_KIB
from grader.grades.results import verdict_of
from grader.grades.standings import max_score, standing_of, verdicts
from grader.grades.visibility import gives_everything, shows_statement
from grader.judging.verdict import Message
from grader.store.database import Database, now
from grader.store.models import Assignment, HelpKind, HelpRequest, JobState, Person, Submission
from grader.text import clean

PER_MINUTE, AT_ONCE = 20, 3
_FOR_A_CLASS = 2  # a priority
_KEPT = timedelta(hours=1)


def ask_to_run(
    session: Session,
    assignment: Assignment,
    person_id: int,
    for_staff: bool,
    code: bytes,
    typed: tuple[str, str] | None,
) -> HelpRequest:
    """`typed` is their own call and input. Without it, the statement's examples are run."""
    if not assignment.round_id:
        raise RefusedError("not_built")
    if not for_staff:
        standing = standing_of(session, assignment, person_id)
        reason = obstacle(session, assignment, person_id, standing, moment := now(session))
        # After closing, practice does no harm, unless it shows an exam's examples.
        if reason == "use_link" or not shows_statement(assignment, standing.terms, moment):
            raise RefusedError(reason or "not_open")
    call, stdin = map(clean, typed or ("", ""))
    if not code.strip():
        raise RefusedError("empty")
    if len(code) > MAX_SOURCE_KIB << 10 or len(call) + len(stdin) > MAX_TYPED_CHARS:
        raise RefusedError("too_much_to_run")
    kind = HelpKind.RUN if typed else HelpKind.EXAMPLES
    return _add(
        session, assignment, person_id, HelpRequest(kind=kind, code=code, call=call, stdin=stdin)
    )


def ask_about(
    session: Session,
    assignment: Assignment,
    person_id: int,
    for_staff: bool,
    submission_id: int,
    kind: HelpKind,
    function: str,
) -> HelpRequest:
    """To ask again gives the earlier request. Only staff can ask about another's submission."""
    submission = session.get(Submission, submission_id)
    is_here = submission and submission.assignment_id == assignment.id
    if not submission or not is_here or not (for_staff or submission.person_id == person_id):
        raise NotFoundError("this assignment has no such submission")
    # Before anything that depends on the verdict, so that a refusal tells nothing of it.
    if not gives_everything(assignment, for_staff):
        raise RefusedError("no_help")
    standing = standing_of(session, assignment, submission.person_id)
    attempt = next(each for each in standing.attempts if each.submission_id == submission_id)
    verdict = verdict_of(
        attempt, verdicts(session, [attempt]), max_score(session, assignment.round_id)
    )
    if not any(
        f.name == function and can_be_watched(f) for f in (verdict.functions if verdict else ())
    ):
        raise RefusedError("nothing_to_explain")
    same = select(HelpRequest).where(HelpRequest.state != JobState.FAILED)
    same = same.filter_by(submission_id=submission_id, round_id=assignment.round_id)
    if earlier := session.scalar(same.filter_by(person_id=person_id, kind=kind, function=function)):
        return earlier
    new = HelpRequest(kind=kind, submission_id=submission_id, function=function)
    return _add(session, assignment, person_id, new)


def run_examples_of(
    session: Session, assignment: Assignment, person_id: int, submission_id: int
) -> None:
    """For an exam that is held. They run apart from the verdict, so they tell nothing of it."""
    if not examples_request(session, assignment, submission_id):
        new = HelpRequest(kind=HelpKind.EXAMPLES, submission_id=submission_id)
        _queue(session, assignment, person_id, new, now(session))


def ask_where_for_staff(
    session: Session, assignment: Assignment, actor_id: int, submission_id: int, function: str
) -> None:
    """One of a whole class's, so it has no limit, and comes after all that students ask."""
    new = HelpRequest(kind=HelpKind.WHERE, submission_id=submission_id, function=function)
    _queue(session, assignment, actor_id, new, now(session)).priority = _FOR_A_CLASS


def ask_for_trial(
    session: Session, assignment: Assignment, person_id: int, round_id: int, code: bytes
) -> HelpRequest:
    if not code.strip() or len(code) > MAX_SOURCE_KIB << 10:
        raise RefusedError("too_much_to_run" if code.strip() else "empty")
    new = HelpRequest(kind=HelpKind.TRIAL, round_id=round_id, code=code)
    return _add(session, assignment, person_id, new)


def examples_request(
    session: Session, assignment: Assignment, submission_id: int
) -> HelpRequest | None:
    query = select(HelpRequest).filter_by(submission_id=submission_id, kind=HelpKind.EXAMPLES)
    return session.scalar(query.filter_by(round_id=assignment.round_id).limit(1))


def _add(session: Session, assignment: Assignment, person_id: int, new: HelpRequest) -> HelpRequest:
    # Their own row, so that their requests are counted in turn and hold up no submission.
    session.execute(select(Person.id).filter_by(id=person_id).with_for_update(key_share=True))
    moment = now(session)
    recent = select(HelpRequest.state).where(
        HelpRequest.priority < _FOR_A_CLASS,
        HelpRequest.person_id == person_id,
        HelpRequest.created_at > moment - timedelta(minutes=1),
    )
    states = session.scalars(recent).all()
    if len(states) >= PER_MINUTE or states.count(JobState.OPEN) >= AT_ONCE:
        raise RefusedError("too_much_help")
    return _queue(session, assignment, person_id, new, moment)


def _queue(
    session: Session, assignment: Assignment, person_id: int, new: HelpRequest, moment: datetime
) -> HelpRequest:
    round_id = new.round_id or assignment.round_id
    assert round_id
    new.assignment_id, new.round_id, new.person_id = assignment.id, round_id, person_id
    new.state, new.tries, new.due_at, new.created_at = JobState.OPEN, 0, moment, moment
    new.priority = int(new.kind is HelpKind.WHERE)  # which takes longest
    session.add(new)
    session.flush()
    return new


def result_of(request: HelpRequest, with_mended: bool = False) -> Help | None:
    """None while it waits."""
    if request.state is JobState.FAILED:
        return Help(notes=(Message("help_failed"),))
    if request.result is None:
        return None
    found = Help.from_data(request.result)
    if found.where and with_mended:
        return replace(found, where=replace(found.where, mended=request.mended or ""))
    return found


def where_requests(
    session: Session, assignment: Assignment, submission_id: int
) -> Sequence[HelpRequest]:
    """Under the current exercise. After a regrade, the older ones may no longer hold."""
    query = select(HelpRequest).filter_by(submission_id=submission_id, kind=HelpKind.WHERE)
    return session.scalars(query.filter_by(round_id=assignment.round_id).order_by("id")).all()


def who_asked_where(session: Session, assignment: Assignment) -> set[int]:
    query = select(HelpRequest.person_id).filter_by(
        assignment_id=assignment.id, kind=HelpKind.WHERE
    )
    return set(session.scalars(query.distinct()))


def discard_old(database: Database) -> bool:
    """Runs and recordings are of use only at the time. *Where* and an exam's examples are kept.

    True if there may be more to discard.
    """
    with database.reading() as session:
        is_passing = HelpRequest.submission_id.is_(None) | (HelpRequest.kind == HelpKind.WATCH)
        old = select(HelpRequest.id).where(HelpRequest.created_at < now(session) - _KEPT)
        ids = session.scalars(old.where(is_passing).limit(500)).all()
    if ids:
        with database.writing() as session:
            session.execute(delete(HelpRequest).where(HelpRequest.id.in_(ids)))
    return bool(ids)
