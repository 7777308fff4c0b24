"""Where a course stands today, and what a student had best open next."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from grader.grades.terms import Terms
from grader.store.models import Assignment
from grader.web.pages.course_tiles import CourseTile


class NextStep(NamedTuple):
    tile: CourseTile
    exercise: Assignment  # the tile's own assignment, or a part of it


def _is_open(terms: Terms, moment: datetime) -> bool:
    return not (terms.not_yet_open(moment) or terms.closed(moment))


def _coming_deadline(terms: Terms, moment: datetime) -> datetime | None:
    if not _is_open(terms, moment) or terms.days_late(moment):
        return None
    return terms.due_at or terms.closes_at


def due_next(assignments: Iterable[tuple[Assignment, Terms]], moment: datetime) -> list[Assignment]:
    """Of those that are open, the ones with the nearest deadline."""
    deadlines = {
        assignment: deadline
        for assignment, terms in assignments
        if assignment.is_published and (deadline := _coming_deadline(terms, moment))
    }
    nearest = min(deadlines.values(), default=None)
    return [assignment for assignment, deadline in deadlines.items() if deadline == nearest]


def _has_work_left(tile: CourseTile) -> bool:
    """Held work counts as done once it is handed in, so that this gives no result away."""
    standing = tile.visible.standing
    if tile.visible.held and standing.used:
        return False
    is_settled = tile.is_solved or standing.override or standing.attempts_left == 0
    return tile.assignment.is_ready and not is_settled


def next_step(tiles: Sequence[CourseTile], moment: datetime) -> NextStep | None:
    """The first unsolved exercise of the nearest deadline, or else of what is still open."""
    steps = []
    for tile in tiles:
        exercises = tile.parts if tile.assignment.is_set else [tile]
        first = next(filter(_has_work_left, exercises), None)
        if first and _is_open(tile.terms, moment):
            # The names of an exam's questions tell what they are about.
            steps.append(NextStep(tile, (tile if tile.terms.minutes else first).assignment))
    coming = due_next(((step.tile.assignment, step.tile.terms) for step in steps), moment)
    return next((step for step in steps if not coming or step.tile.assignment in coming), None)
