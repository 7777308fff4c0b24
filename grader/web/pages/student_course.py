"""A course's page as a student has it: what to do next, and how they stand in each assignment."""

from fastapi import Response

from grader.courses.assignments import assignments_of
from grader.store.database import now
from grader.web.access import Visit
from grader.web.pages.course_tiles import tiles_of
from grader.web.pages.next_step import due_next, next_step
from grader.web.rendering import page


def student_course(visit: Visit) -> Response:
    with visit.reading() as session:
        published = [each for each in assignments_of(session, visit.course.id) if each.is_published]
        tiles, moment = tiles_of(session, visit, published), now(session)
    being_sat = [tile.assignment for tile in tiles if tile.terms.is_being_sat(moment)]
    return page(
        visit,
        "student_course",
        translated=True,
        tiles=tiles,
        now=moment,
        being_sat=being_sat,
        is_closed_book=any(not exam.open_book for exam in being_sat),
        step=None if being_sat else next_step(tiles, moment),
        due_next=due_next(((tile.assignment, tile.terms) for tile in tiles), moment),
    )
