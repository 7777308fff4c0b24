"""Each assignment, with how one student stands in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.grades.terms import Terms
from grader.grades.totals import total
from grader.grades.visibility import VisibleStanding, visible_standing
from grader.judging.verdict import Status
from grader.review.coursework import coursework_of
from grader.review.unread import unread_by_submission
from grader.store.models import Assignment
from grader.web.access import Visit


@dataclass(frozen=True)
class CourseTile:
    assignment: Assignment
    visible: VisibleStanding
    max_score: float
    unread_comments: int
    parts: Sequence["CourseTile"] = ()

    @property
    def terms(self) -> Terms:
        return self.visible.standing.terms

    @property
    def is_solved(self) -> bool:
        return (
            self.visible.status == Status.CORRECT or self.visible.standing.score == self.max_score
        )


def tiles_of(session: Session, visit: Visit, assignments: Sequence[Assignment]) -> list[CourseTile]:
    """In a fixed number of queries. A set's tile holds those of its parts that are ready."""
    single = [a for a in assignments if not a.is_set and (a.round_id or not a.parent_id)]
    coursework = coursework_of(session, single, visit.person_id)
    comments = {id_: own for work in coursework for id_, own in work.comments.items()}
    new_comments = unread_by_submission(session, visit.person_id, comments)
    tiles = {}
    for work in coursework:
        visible = visible_standing(work.assignment, work.standing, visit.is_staff)
        new = {comment_id for id_ in work.comments for comment_id in new_comments[id_]}
        number = 0 if visible.held else len(new)
        tiles[work.assignment.id] = CourseTile(work.assignment, visible, work.max_score, number)
    for whole in (each for each in assignments if each.is_set):
        parts = [tile for tile in tiles.values() if tile.assignment.parent_id == whole.id]
        summed = total([part.visible.standing for part in parts], Terms.of(whole))
        tiles[whole.id] = CourseTile(
            whole,
            visible_standing(whole, summed, visit.is_staff),
            sum(part.max_score for part in parts),
            sum(part.unread_comments for part in parts),
            parts,
        )
    return [tiles[each.id] for each in assignments if not each.parent_id]
