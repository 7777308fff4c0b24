"""Staff's wishes to amend an exercise. `grader.jobs.amending` carries them out."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.grades.results import Result
from grader.store.database import now
from grader.store.locks import locked
from grader.store.models import Amendment, Assignment, JobState

MAX_HINT_CHARS = 2000
_FILES_TRIED, _LISTED = 20, 10


def ask_for_amendment(
    session: Session,
    assignment: Assignment,
    function: str,
    members: Sequence[Result],
    hint: str | None,
    actor_id: int | None,
) -> None:
    """To keep the `hint` for these students' mistake or, with none, to leave out what they fail."""
    assignment = locked(session, assignment)
    if hint and len(hint) > MAX_HINT_CHARS:
        raise InputError(f"a hint has at most {MAX_HINT_CHARS:,} characters")
    same = select(Amendment.id).filter_by(assignment_id=assignment.id, function=function, hint=hint)
    if session.scalar(same.filter_by(state=JobState.OPEN).limit(1)):
        return
    new = Amendment(assignment_id=assignment.id, round_id=assignment.round_id, actor_id=actor_id)
    new.function, new.hint = function, hint
    new.submissions = [
        each.counted.submission_id for each in members[:_FILES_TRIED] if each.counted
    ]
    new.state, new.priority, new.tries = JobState.OPEN, 0, 0
    new.due_at = new.created_at = now(session)
    session.add(new)
    what = f"Hint kept for {function}" if hint else f"Doubtful cases of {function} to be left out"
    audit.record(session, assignment, actor_id, what)


def amendments_of(session: Session, assignment: Assignment) -> Sequence[Amendment]:
    """The latest few, the newest first."""
    query = select(Amendment).filter_by(assignment_id=assignment.id)
    return session.scalars(query.order_by(Amendment.id.desc()).limit(_LISTED)).all()
