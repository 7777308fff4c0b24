"""A course's page as a student has it: each assignment, with how they stand in it."""

from typing import NamedTuple

from fastapi import Response

from grader.courses.assignments import assignments_of
from grader.grades.visibility import VisibleStanding, visible_standing
from grader.review.coursework import coursework_of
from grader.review.unread import unread_by_submission
from grader.store.database import now
from grader.store.models import Assignment
from grader.web.access import Visit
from grader.web.rendering import page


class CourseTile(NamedTuple):
    assignment: Assignment
    visible: VisibleStanding
    max_score: float
    unread_comments: int


def student_course(visit: Visit) -> Response:
    """In a number of queries that does not grow with the course."""
    with visit.reading() as session:
        published = [each for each in assignments_of(session, visit.course.id) if each.published]
        coursework, moment = coursework_of(session, published, visit.person_id), now(session)
        comments = {id_: own for work in coursework for id_, own in work.comments.items()}
        new_comments = unread_by_submission(session, visit.person_id, comments)
    tiles = []
    for work in coursework:
        visible = visible_standing(work.assignment, work.standing)
        new = {comment_id for id_ in work.comments for comment_id in new_comments[id_]}
        number = 0 if visible.held else len(new)
        tiles.append(CourseTile(work.assignment, visible, work.max_score, number))
    return page(visit, "student_course", translated=True, tiles=tiles, now=moment)
