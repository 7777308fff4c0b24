"""One student's marks by the rubric, and who is to give them."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.grades.standings import standings
from grader.grades.watching import watching
from grader.people import enrolments, sections
from grader.review.rubrics import criteria_of
from grader.store.locks import locked
from grader.store.models import Assignment, Comment, Enrolment, MarkingDuty, Role, RubricMark
from grader.text import count

MAX_NOTE_CHARS = 1000
_REUSABLE, _REUSABLE_CHARS = 100, 500


class GivenMark(NamedTuple):
    points: float
    note: str = ""


class OvertakenError(InputError):
    """Someone else has saved this student's marks since the form was opened."""


def marks_of(session: Session, assignment: Assignment, person_id: int) -> dict[int, RubricMark]:
    """By criterion."""
    query = select(RubricMark).filter_by(assignment_id=assignment.id, person_id=person_id)
    return {mark.criterion_id: mark for mark in session.scalars(query)}


def all_marks(session: Session, assignment: Assignment) -> dict[tuple[int, int], float]:
    """Their points, by criterion and person."""
    query = select(RubricMark.criterion_id, RubricMark.person_id, RubricMark.points).filter_by(
        assignment_id=assignment.id
    )
    return {(id_, person_id): points for id_, person_id, points in session.execute(query)}


def fingerprint(marks: Mapping[int, RubricMark]) -> str:
    facts = sorted((id_, mark.points, mark.note) for id_, mark in marks.items())
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def save_marks(
    session: Session,
    assignment: Assignment,
    person_id: int,
    submission_id: int,
    given: Mapping[int, GivenMark | None],
    seen: str,
    actor_id: int | None,
) -> None:
    """`given` is by criterion, and None clears one. `seen` is the fingerprint that was edited."""
    assignment = locked(session, assignment)
    criteria = [each for each in criteria_of(session, assignment) if each.id in given]
    old = marks_of(session, assignment, person_id)
    had = {id_: GivenMark(mark.points, mark.note) for id_, mark in old.items()}
    changed = [each for each in criteria if given[each.id] != had.get(each.id)]
    if changed and seen != fingerprint(old):
        raise OvertakenError(
            "nothing was saved, because someone else has marked this student meanwhile. Their "
            "marks stand below yours: save again to replace them"
        )
    for criterion in changed:
        if (new := given[criterion.id]) and not 0 <= new.points <= criterion.points:
            raise InputError(f"{criterion.title} is from 0 to {criterion.points:g}")
    if not changed and all(mark.submission_id == submission_id for mark in old.values()):
        return
    said = (
        f"{c.title} {f'{new.points:g}' if (new := given[c.id]) else 'cleared'}" for c in changed
    )
    what = f"Marked: {', '.join(said)}" if changed else "Marks confirmed for another attempt"
    with watching(session, assignment, actor_id, what, person_id):
        for mark in old.values():
            mark.submission_id = submission_id
        for criterion in changed:
            own = {"criterion_id": criterion.id, "person_id": person_id}
            session.execute(delete(RubricMark).filter_by(**own))
            if new := given[criterion.id]:
                mark = RubricMark(**own, assignment_id=assignment.id, submission_id=submission_id)
                mark.points, mark.note, mark.actor_id = new.points, new.note, actor_id
                session.add(mark)


def markers_in(session: Session, assignment: Assignment) -> dict[int, int]:
    """From each student to their marker."""
    query = select(MarkingDuty.person_id, MarkingDuty.marker_id)
    return dict(session.execute(query.filter_by(assignment_id=assignment.id)).all())


def share_out(
    session: Session, assignment: Assignment, markers: Sequence[Enrolment], actor_id: int | None
) -> int:
    """The work that is still to be marked, evenly. Gives how many students none of them may see."""
    assignment = locked(session, assignment)
    found = standings(session, assignment)
    students = (each.person_id for each in enrolments.students(session, assignment.course_id))
    waiting = [person_id for person_id in students if found[person_id].needs_marking]
    confined = (each for each in markers if each.is_confined and each.role is Role.ASSISTANT)
    reach = {each.person_id: sections.people_beside(session, each) for each in confined}
    able = {p: [m.person_id for m in markers if p in reach.get(m.person_id, (p,))] for p in waiting}
    session.execute(delete(MarkingDuty).filter_by(assignment_id=assignment.id))
    load = Counter[int]()
    for person_id in sorted(filter(able.get, waiting), key=lambda each: len(able[each])):
        load[marker_id := min(able[person_id], key=lambda each: load[each])] += 1
        session.add(
            MarkingDuty(assignment_id=assignment.id, person_id=person_id, marker_id=marker_id)
        )
    what = f"Marking of {count(load.total(), 'student')} shared out among {len(markers)}"
    audit.record(session, assignment, actor_id, what)
    return len(waiting) - load.total() if markers else 0


def reusable_comments(
    session: Session, assignment: Assignment, author_id: int | None
) -> Sequence[str]:
    """Those on a line of this assignment, the most used first. Without an author, anyone's."""
    query = select(Comment.text).filter_by(assignment_id=assignment.id, with_marks=True)
    query = query.filter_by(author_id=author_id) if author_id else query
    query = query.where(func.length(Comment.text) <= _REUSABLE_CHARS).group_by(Comment.text)
    return session.scalars(query.order_by(func.count().desc(), Comment.text).limit(_REUSABLE)).all()
