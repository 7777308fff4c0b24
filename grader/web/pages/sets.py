"""A set's own pages: a student's way through it, and the class by its exercises."""

from fastapi import Response
from sqlalchemy.orm import Session

from grader.courses import unsent
from grader.grades.totals import grades_in
from grader.lti import outbox
from grader.people import enrolments
from grader.store.database import now
from grader.store.sets import parts_of
from grader.web import paging
from grader.web.access import Visit
from grader.web.pages.course_tiles import CourseTile, tiles_of
from grader.web.rendering import page


def own_way(session: Session, visit: Visit) -> CourseTile | None:
    """The reader's tile for this set, or for the set that this is a part of."""
    whole = visit.assignment.owner
    if not whole.is_set:
        return None
    return tiles_of(session, visit, [whole, *parts_of(session, whole)])[0]


def student_set(visit: Visit) -> Response:
    with visit.reading() as session:
        tile, moment = own_way(session, visit), now(session)
        parts = [each.assignment for each in tile.parts] if tile and visit.exam else []
        saved = unsent.saved_at(session, parts, visit.person_id) if parts else {}
    with_unsent = {assignment_id for assignment_id, _ in saved}
    return page(visit, "set", translated=True, tile=tile, with_unsent=with_unsent, now=moment)


def set_overview(visit: Visit) -> Response:
    whole = visit.assignment
    with visit.reading() as session:
        parts, students = (
            parts_of(session, whole),
            enrolments.students(session, visit.course.id, visit.people),
        )
        graded = grades_in(session, [whole, *parts], None)
        refused = outbox.census(session, assignment_id=whole.id)["refused"]
    solved = {
        part.id: sum(
            graded[part.id].of[each.person_id].score == graded[part.id].full_marks
            for each in students
        )
        for part in parts
    }
    table = paging.page_of(visit, list(enrolments.matching(students, visit.query("q"))))
    values = {"parts": parts, "graded": graded, "solved": solved, "size": len(students)}
    return page(visit, "set_overview", False, table=table, refused=refused, **values)
