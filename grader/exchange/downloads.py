"""Grades as a table, and the code that counts as a zip for a plagiarism checker."""

import re
from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses.assignments import assignments_of
from grader.exchange.sheets import write_csv
from grader.feedback.catalogue import points
from grader.grades.results import Result, results_of
from grader.grades.totals import grades_in
from grader.judging.project_source import source_for
from grader.people.enrolments import students
from grader.review.marks import all_marks
from grader.review.rubrics import criteria_of
from grader.store.database import among
from grader.store.models import Assignment, Course, Enrolment, Source, Submission
from grader.store.sets import parts_of
from grader.store.versions import exercise_of

_WHO = ("student", "name", "email")
Table = list[list[object]]


def _score(score: float | None) -> float | None:
    return None if score is None else points(round(score, 4))


def assignment_grades(
    session: Session, assignment: Assignment, only: Collection[int] | None = None
) -> Table:
    """Who has no score gets an empty cell, never a zero."""
    members = students(session, assignment.course_id, only)
    if assignment.is_set:
        return _set_grades(session, assignment, members)
    exercise = exercise_of(session, assignment.round_id)
    functions = list(exercise.manifest.functions) if exercise else []
    facts = ("score", "max_score", "status", "attempts", "submitted_at", "days_late", "override")
    criteria, marks = criteria_of(session, assignment), all_marks(session, assignment)
    results = results_of(session, assignment, members)
    has_awards = any(each.counted and each.counted.credits for each in results)
    by_hand = [*(["awarded"] if has_awards else []), *(each.title for each in criteria)]
    table: Table = [[*_WHO, *facts, *functions, *by_hand]]
    for result in results:
        member, standing, counted = result.member, result.standing, result.counted
        moment = counted and counted.received_at.astimezone(standing.terms.zone)
        earned = {f.name: f.score for f in result.verdict.functions} if result.verdict else {}
        table.append(
            [
                *(member.student, member.name, member.email),
                *(_score(standing.score), points(result.max_score), result.status, standing.used),
                moment and moment.isoformat(" ", "seconds"),
                standing.days_late,
                standing.override and standing.override.reason,
                *(_score(earned.get(name)) for name in functions),
                *([_score((counted and counted.awarded) or None)] if has_awards else []),
                *(_score(marks.get((each.id, member.person_id))) for each in criteria),
            ]
        )
    return table


def _set_grades(session: Session, whole: Assignment, members: Sequence[Enrolment]) -> Table:
    parts = parts_of(session, whole)
    graded = grades_in(session, [whole, *parts], None)
    table: Table = [[*_WHO, "score", "max_score", *(part.slug for part in parts)]]
    for member in members:
        score, *own = (
            _score(graded[each.id].of[member.person_id].score) for each in (whole, *parts)
        )
        full_marks = points(graded[whole.id].full_marks)
        table.append([member.student, member.name, member.email, score, full_marks, *own])
    return table


def course_grades(session: Session, course: Course, only: Collection[int] | None = None) -> Table:
    """A draft gets a column only if a student has work in it: what staff try counts nowhere."""
    header, columns, members = [*_WHO], [], students(session, course.id, only)
    assignments = assignments_of(session, course.id)
    graded = grades_in(session, assignments, [member.person_id for member in members])
    for assignment in (each for each in assignments if not each.parent_id):
        found, full_marks = graded[assignment.id]
        if assignment.published or any(s.attempts or s.score is not None for s in found.values()):
            weight = assignment.weight
            weighs = "" if weight is None else f", counts as {weight:g}"
            header.append(f"{assignment.slug} (of {full_marks:g}{weighs})")
            columns.append((found, weight / full_marks if weight is not None and full_marks else 1))
    table: Table = [[*header, "total"]]
    for member in members:
        scores = [(found[member.person_id].score, factor) for found, factor in columns]
        weighted = [score * factor for score, factor in scores if score is not None]
        cells = [*(score for score, _ in scores), sum(weighted) if weighted else None]
        table.append([member.student, member.name, member.email, *map(_score, cells)])
    return table


def code_files(
    session: Session, results: Sequence[Result], listed: Sequence[str] = ()
) -> Iterator[tuple[str, bytes]]:
    """A UTF-8 .py file for each student, and the info.csv that Dolos reads names from.

    What is no code, such as a PDF, is there as it was sent, so that nobody is missing. A project's
    files, of which `listed` are asked for, become one, each below a heading.
    """
    owners = {result.counted.submission_id: result for result in results if result.counted}
    query = select(Submission.id, Submission.filename, Submission.received_at, Source.content)
    query = query.join(Source).where(among(Submission.id, owners)).order_by(Submission.id)
    info: Table = [["filename", "id", "full_name", "created_at", "status"]]
    taken = set()
    for id_, filename, moment, sent in session.execute(query.execution_options(yield_per=1)):
        suffix, content = _as_code(filename, sent, listed)
        result = owners[id_]
        stem = re.sub(r"[^\w.@-]|^[.@-]", "_", result.student)[:60]
        while stem.lower() in taken or (stem + suffix).lower() == "info.csv":
            stem += f"-{id_}"
        taken.add(stem.lower())
        when = f"{moment:%Y-%m-%d %H:%M:%S %z}"
        info.append([stem + suffix, result.student, result.member.name, when, result.status])
        yield stem + suffix, content
    yield "info.csv", write_csv(info).removeprefix("\ufeff".encode())


def _as_code(filename: str, content: bytes, listed: Sequence[str]) -> tuple[str, bytes]:
    """The suffix and the content to put in the zip."""
    if source := source_for(content, listed):
        return ".py", source.text.encode(errors="replace")
    suffix = re.search(r"\.[a-z0-9]{1,10}$", filename.lower())
    return (suffix[0] if suffix else ".bin"), content
