"""Reads a whole class's results, a page at a time."""

from collections.abc import Iterator

from grader.courses.assignments import Address, find_assignment
from grader.errors import NotFoundError
from grader.grades.results import Result, results_of
from grader.people.enrolments import find_member, students
from grader.store.database import Database

_PAGE = 500


def results(database: Database, address: Address, student: str | None = None) -> Iterator[Result]:
    """One for each student who has submitted or has an override, by id."""
    with database.reading() as session:
        assignment = find_assignment(session, address)
        if student is None:
            members = students(session, assignment.course_id)
        else:
            members = list(filter(None, [find_member(session, assignment.course_id, student)]))
    found = False
    # No transaction stays open while the caller works: it may be writing to a pager.
    for start in range(0, len(members), _PAGE):
        with database.reading() as session:
            page = results_of(session, assignment, members[start : start + _PAGE])
        for result in page:
            if result.attempts or result.standing.override:
                found = True
                yield result
    if student is not None and not found:
        raise NotFoundError(f"{student} has submitted nothing to {address}")
