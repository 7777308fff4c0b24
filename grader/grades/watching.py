"""Finds the grades that a change moves, and writes each of them into the audit trail."""

import contextlib
from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import insert
from sqlalchemy.orm import Session

from grader.grades.audit import record
from grader.grades.score_changed import note_score_change
from grader.grades.standings import Standings, full_marks_of, standings
from grader.grades.trials import people_who_only_try
from grader.store.database import now
from grader.store.locks import locked
from grader.store.models import Assignment, AuditEntry
from grader.store.sets import locked_parts


@contextlib.contextmanager
def watching(
    session: Session,
    assignment: Assignment,
    actor_id: int | None,
    what: str,
    person_id: int | None = None,
    regrade_id: int | None = None,
    quiet: bool = False,
    movable: Collection[int] | None = None,
) -> Iterator[Standings]:
    """Records the change made inside, and each grade that it moves. Hold the assignment's lock.

    A `quiet` change is recorded only for those whose score moves. A change for the class
    may name the only people whose score is `movable`, which spares reading the others'.
    It gives the standings from before the change.
    """
    whose = movable if person_id is None else [person_id]
    earlier = standings(session, assignment, whose)
    before, max_before = _scores(earlier), full_marks_of(session, assignment)
    with contextlib.ExitStack() as stack:  # a set has no scores but those of its parts
        for part in locked_parts(session, assignment):
            arguments = actor_id, what, person_id, regrade_id, quiet or person_id is None, movable
            stack.enter_context(watching(session, part, *arguments))
        yield earlier
    note_score_change(session, person_id, id=assignment.id)
    after = _scores(standings(session, assignment, whose))
    max_after = full_marks_of(session, assignment)
    # Other full marks make another grade of the same score.
    moved = {p for p in before | after if max_before != max_after or before.get(p) != after.get(p)}
    if person_id is not None and not quiet and not assignment.is_set:
        moved = {person_id}
    elif moved:
        moved -= set(session.scalars(people_who_only_try(assignment.course_id)))
    if moved:
        shared = {
            AuditEntry.course_id: assignment.course_id,
            AuditEntry.assignment_id: assignment.id,
            AuditEntry.actor_id: actor_id,
            AuditEntry.what: what,
            AuditEntry.created_at: now(session),
            AuditEntry.regrade_id: regrade_id,
            AuditEntry.max_before: max_before,
            AuditEntry.max_after: max_after,
        }
        rows = [
            {"person_id": p, "before": before.get(p), "after": after.get(p)} for p in sorted(moved)
        ]
        session.connection().execute(insert(AuditEntry).values(shared), rows)
    if person_id is None and not quiet:
        record(session, assignment, actor_id, what)


@contextlib.contextmanager
def watching_all(
    session: Session,
    owners: Sequence[Assignment],
    actor_id: int | None,
    what: str,
    people: Collection[int],
) -> Iterator[None]:
    """Quietly, and it takes their locks. For more than one, hold the roster's lock."""
    person_id = min(people) if len(people) == 1 else None
    with contextlib.ExitStack() as stack:
        for owner in sorted(owners, key=lambda each: each.id):
            own = locked(session, owner), actor_id, what, person_id
            stack.enter_context(watching(session, *own, quiet=True, movable=people))
        yield


def _scores(found: Standings) -> dict[int, float]:
    """Of those who have one."""
    return {person: each.score for person, each in found.items() if each.score is not None}
