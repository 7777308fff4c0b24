"""An assignment's class: at a glance, student by student, and grouped by how they fail."""

import io
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy.orm import Session

from grader.archives import write_zip
from grader.courses.asking import who_asked_where
from grader.courses.submitting import one_by_one
from grader.exchange.downloads import assignment_grades, code_files
from grader.exchange.sheets import write_csv
from grader.exercises.rules import Kind
from grader.grades.results import Result, results_of
from grader.jobs.abilities import awaited_packages
from grader.judging.source import SourceCode
from grader.judging.verdict import FunctionVerdict
from grader.language import Language
from grader.lti import outbox
from grader.people import enrolments
from grader.people.identifiers import folded
from grader.review import comments
from grader.review.doubts import doubts
from grader.review.groups import groups
from grader.review.overview import STUCK_AFTER, is_stuck, overview
from grader.store.models import Round
from grader.store.versions import exercise_of, listed_files
from grader.text import count
from grader.web import listings, paging
from grader.web.access import Staff, Visit, WholeClassStaff
from grader.web.pages import ASSIGNMENT
from grader.web.pages.sets import set_overview
from grader.web.rendering import download, download_name, page, redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT)

_ORDERS: dict[str, Callable[[Result], Any]] = {
    "name": lambda result: folded(result.member.name),
    "id": lambda result: result.student.lower(),
    "score": lambda result: (result.standing.score is not None, result.standing.score),
    "attempts": lambda result: result.standing.used,
    "latest": lambda result: result.attempts[-1].submission_id if result.attempts else 0,
}
_FILTERS: dict[str, tuple[str, Callable[[Result], object]]] = {
    "": ("Everyone", bool),
    "absent": ("Not submitted", lambda result: not result.attempts),
    "stuck": ("Stuck", lambda result: is_stuck(result.standing, result.max_automatic)),
    "late": ("Late", lambda result: result.standing.days_late),
    "syntax": ("Does not compile", lambda result: result.status == "syntax_error"),
    "overridden": ("Overridden", lambda result: result.standing.override),
    "extended": ("With an extension", lambda result: result.standing.terms.has_extension),
    "errors": ("Grader errors", lambda result: any(each.error for each in result.attempts)),
}
_GROUPS_A_PAGE = 20
_SAMPLES = 3


def class_in_view(session: Session, visit: Visit) -> tuple[list[Result], list[str]]:
    """Every student's result, and the names of the functions."""
    exercise = exercise_of(session, visit.assignment.round_id)
    students = enrolments.students(session, visit.course.id, visit.people)
    results = results_of(session, visit.assignment, students)
    return results, list(exercise.manifest.functions) if exercise else []


@router.get("/overview")
def class_overview(visit: Staff) -> Response:
    if visit.assignment.is_set:
        return set_overview(visit)
    with visit.reading() as session:
        results, functions = class_in_view(session, visit)
        refused = outbox.census(session, assignment_id=visit.assignment.id)["refused"]
        awaited = awaited_packages(session, visit.assignment.id)
        askers = who_asked_where(session, visit.assignment)
        doubted = doubts(session, results)
    full_marks = results[0].max_score if results else 0
    return page(
        visit,
        "overview",
        facts=overview(results, functions, full_marks),
        full_marks=full_marks,
        doubts=doubted,
        after=STUCK_AFTER,
        refused=refused,
        awaited_packages=awaited,
        asked_where=[result for result in results if result.member.person_id in askers],
    )


@router.get("/students")
def student_table(visit: Staff) -> Response:
    with visit.reading() as session:
        results, functions = class_in_view(session, visit)
        if visit.query("asked"):
            askers = who_asked_where(session, visit.assignment)
            results = [result for result in results if result.member.person_id in askers]
    if key := visit.query("group"):
        wanted = (visit.query("function"), key)
        results = [
            r for g in groups(results) if (g.function, g.key) == wanted for r, _ in g.members
        ]
    found = set(enrolments.matching([result.member for result in results], visit.query("q")))
    _, wanted_if = _FILTERS.get(visit.query("show"), _FILTERS[""])
    results = [result for result in results if result.member in found and wanted_if(result)]
    order = visit.query("sort") if visit.query("sort").removeprefix("-") in _ORDERS else "name"
    results.sort(key=_ORDERS[order.removeprefix("-")], reverse=order[0] == "-")
    filters = {name: label for name, (label, _) in _FILTERS.items()}
    table = paging.page_of(visit, results)
    return page(visit, "students", table=table, functions=functions, order=order, filters=filters)


@router.get("/review")
def review(visit: Staff) -> Response:
    with visit.reading() as session:
        results, functions = class_in_view(session, visit)
        every = groups(results)
        chosen = visit.query("function") or visit.form.raw("function")
        chosen = chosen if chosen in functions else every[0].function if every else ""
        listed = paging.page_of(
            visit, [g for g in every if g.function == chosen], size=_GROUPS_A_PAGE
        )
        picked = [each for group in listed.items for each, _ in group.members[:_SAMPLES]]
        listed_names = listed_files(session, visit.assignment.round_id)
        files = one_by_one(session, [r.counted.submission_id for r in picked if r.counted])
        sources = {id_: listings.source_of(content, listed_names) for id_, content in files}
        written = comments.group_comments(session, visit.assignment)
        in_view = {(group.function, group.key) for group in every}
        without_group = [each for key in written if key not in in_view for each in written[key]]
        readers = comments.readers(
            session, visit.assignment, [result.standing for result in results], without_group
        )

    def sample(result: Result, function: FunctionVerdict) -> list[listings.ListedLine]:
        assert result.counted
        source = sources[result.counted.submission_id] or SourceCode("")
        code = "\n".join(listings.titled_lines(source, Language.EN))
        rows = listings.listing(source, listings.excerpt(code, function.written, function.kind))
        # A function ends where the next statement begins, which may be in the next file.
        return (
            rows if function.kind is Kind.PROGRAM else [r for r in rows if r.file == rows[0].file]
        )

    return page(
        visit,
        "review",
        failing={
            name: sum(len(g.members) for g in every if g.function == name) for name in functions
        },
        chosen=chosen,
        listed=listed,
        samples=_SAMPLES,
        sample=sample,
        marked=listings.marked_lines,
        written=written,
        without_group=without_group,
        readers=readers,
        unreadable=sum(result.status == "syntax_error" for result in results),
    )


@router.post("/review")
@returning_to(review)
def comment_on_group(visit: WholeClassStaff) -> Response:
    form, text = visit.form, visit.form.text("comment", comments.MAX_CHARS)
    function, key = form.line("function"), form.line("group")
    with visit.writing() as session:
        seen = session.get(Round, form.id("round"))
        if not seen or seen.assignment_id != visit.assignment.id:
            raise HTTPException(404)
        group = comments.OnGroup(seen.id, function, key)
        comment = comments.write_comment(session, visit.assignment, visit.person_id, text, group)
    # The group may have changed since the page was made, so count whom it really reaches.
    with visit.reading() as session:
        theirs = [result.standing for result in class_in_view(session, visit)[0]]
        sent = [comments.Signed(comment, None)]
        number = comments.readers(session, visit.assignment, theirs, sent)[comment.id]
    notice = f"Sent to {count(number, 'student')}. Whoever fails this way later gets it too."
    if visit.assignment.owner.held:
        notice += " Nobody sees it until you release the results."
    return _back_to_group(visit, notice)


@router.post("/review/delete")
@returning_to(review)
def delete_group_comment(visit: Staff) -> Response:
    with visit.writing() as session:
        comments.delete_comment(
            session,
            visit.assignment,
            visit.form.id("comment_id"),
            visit.person_id,
            visit.role,
            visit.form.raw("written_at"),
        )
    return _back_to_group(visit, "The comment is deleted.")


def _back_to_group(visit: Visit, notice: str) -> Response:
    query = urlencode(
        {name: visit.form.line(name, required=False) for name in ("function", "page")}
    )
    return redirect(
        visit, f"{visit.url('review')}?{query}#group-{quote(visit.form.line('group'))}", notice
    )


@router.get("/grades.csv")
def assignment_csv(visit: Staff) -> Response:
    with visit.reading() as session:
        table = assignment_grades(session, visit.assignment, visit.people)
    return download(write_csv(table), download_name(visit, "grades.csv"), "text/csv")


@router.get("/code.zip")
def code_zip(visit: Staff) -> Response:
    with visit.reading() as session:
        listed = listed_files(session, visit.assignment.round_id)
        write_zip(
            code_files(session, class_in_view(session, visit)[0], listed), packed := io.BytesIO()
        )
    return download(packed.getvalue(), download_name(visit, "code.zip"), "application/zip")
