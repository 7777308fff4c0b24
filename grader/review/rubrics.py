"""An assignment's rubric. Its points are added to full marks, so a change here moves grades."""

import contextlib
import re
from collections.abc import Iterator, Sequence

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from grader.errors import InputError, NotFoundError
from grader.grades import audit
from grader.grades.score_changed import note_score_change
from grader.grades.watching import watching
from grader.store.locks import locked
from grader.store.models import Assignment, Criterion, Override, RubricMark
from grader.text import count, one_line

MAX_CRITERIA, MAX_LEVELS, MAX_POINTS = 20, 9, 1000
Levels = list[tuple[float, str]]
_LEVEL = re.compile(r"(\d{1,4}(?:[.,]\d{1,4})?)(?: ?(?:points?|pts?|p)\b)?[\s:=.)–—-]*(.*)", re.I)


def criteria_of(session: Session, assignment: Assignment) -> Sequence[Criterion]:
    query = select(Criterion).filter_by(assignment_id=assignment.id)
    return session.scalars(query.order_by(Criterion.id)).all()


def parse_levels(text: str, points: float) -> Levels:
    """A line for each, as in "2 Clear names"."""
    levels = []
    for line in filter(None, (" ".join(each.split()) for each in text.splitlines())):
        if not (found := _LEVEL.fullmatch(line)):
            raise InputError(
                f"start each level with its points, and not as in “{one_line(line, 60)}”"
            )
        levels.append((float(found[1].replace(",", ".")), one_line(found[2], 200)))
    if len(levels) > MAX_LEVELS:
        raise InputError(f"a criterion has at most {MAX_LEVELS} levels")
    if len(dict(levels)) < len(levels):
        raise InputError("two levels have the same points")
    if any(own > points for own, _ in levels):
        raise InputError(f"a level gives more than the criterion's {points:g} points")
    return sorted(levels, reverse=True)


@contextlib.contextmanager
def _changing(
    session: Session, assignment: Assignment, actor_id: int | None, what: str
) -> Iterator[None]:
    with watching(session, assignment, actor_id, what):
        yield
        total = round(sum(each.points for each in criteria_of(session, assignment)), 6)
        if total != assignment.rubric_points:
            assignment.rubric_points = total
            # So that each override keeps its share, as it does in a regrade.
            overrides = update(Override).filter_by(assignment_id=assignment.id)
            session.execute(overrides.values(round_id=None))


def _find(session: Session, assignment: Assignment, criterion_id: int) -> Criterion:
    query = select(Criterion).filter_by(assignment_id=assignment.id, id=criterion_id)
    if not (found := session.scalar(query)):
        raise NotFoundError("this rubric has no such criterion")
    return found


def save_criterion(
    session: Session,
    assignment: Assignment,
    criterion_id: int | None,
    title: str,
    points: float,
    levels: Levels,
    actor_id: int | None,
) -> None:
    """Without an id it is a new one."""
    assignment = locked(session, assignment)
    others = [each for each in criteria_of(session, assignment) if each.id != criterion_id]
    if len(others) >= MAX_CRITERIA:
        raise InputError(f"a rubric has at most {MAX_CRITERIA} criteria")
    if any(each.title.casefold() == title.casefold() for each in others):
        raise InputError(f"this rubric has {title} already")
    criterion = _find(session, assignment, criterion_id) if criterion_id else Criterion()
    higher = select(func.count(RubricMark.id)).filter_by(criterion_id=criterion_id)
    if number := session.scalar(higher.where(RubricMark.points > points)):
        raise InputError(f"first lower the {count(number, 'mark')} above {points:g} for this")
    with _changing(session, assignment, actor_id, f"Rubric: {title}, of {points:g}"):
        criterion.assignment_id, criterion.title = assignment.id, title
        criterion.points, criterion.levels = points, list(map(list, levels))
        session.add(criterion)


def delete_criterion(
    session: Session, assignment: Assignment, criterion_id: int, actor_id: int | None
) -> None:
    """With its marks."""
    assignment = locked(session, assignment)
    criterion = _find(session, assignment, criterion_id)
    with _changing(session, assignment, actor_id, f"Rubric: {criterion.title} deleted"):
        session.execute(delete(Criterion).filter_by(id=criterion.id))


def release_marks(
    session: Session, assignment: Assignment, released: bool, actor_id: int | None
) -> None:
    assignment = locked(session, assignment)
    if assignment.marks_released != released:
        assignment.marks_released = released
        audit.record(
            session, assignment, actor_id, f"Marks {'released' if released else 'withdrawn'}"
        )
        note_score_change(session, None, id=assignment.id)
