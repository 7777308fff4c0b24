"""`grader results`."""

from rich.table import Table
from rich.text import Text
from sqlalchemy.orm import Session

from grader.cli.output import out, show_json, show_lines, tell
from grader.courses.assignments import Address, find_assignment, parse_address
from grader.courses.class_results import results
from grader.exchange.result_json import result_json, total_json
from grader.feedback import summary
from grader.feedback.as_json import Json
from grader.feedback.catalogue import word
from grader.feedback.terminal import Report, out_of
from grader.grades.results import Result
from grader.grades.scoring import QUEUED, Standing
from grader.grades.totals import grades_in
from grader.language import Language
from grader.people.enrolments import page_or_one, students
from grader.settings import read_settings
from grader.store.database import Database
from grader.store.models import Assignment
from grader.store.sets import parts_of
from grader.text import count, one_line


def show(assignment: str, student: str | None, as_json: bool, language: Language) -> None:
    address, rows, failures = parse_address(assignment), [], []
    with Database(read_settings().database_url) as database:
        with database.reading() as session:
            found = find_assignment(session, address, or_set=True)
            totals = _totals(session, found, student) if found.is_set else None
        if totals is not None:
            _show_totals(totals, address, as_json)
            return
        for result in results(database, address, student):
            failures += [(result.student, a) for a in result.attempts if a.error is not None]
            if as_json:
                show_json(result_json(result, language))
            elif student is not None:
                show_lines(_one_student(result, language))
            else:
                rows.append(_row(result))
    if rows:
        show_lines(summary.summary(rows, "student", language))
    elif not as_json and student is None:
        out.print(f"Nobody has submitted to {address} yet.")
    for name, attempt in failures:
        tell(f"{name}'s {attempt.filename} has no grade, because {attempt.error}")


def _totals(session: Session, whole: Assignment, student: str | None) -> list[Json]:
    """Of those who have submitted to a part of the set, or have an override in one."""
    parts = parts_of(session, whole)
    if student is None:
        members = students(session, whole.course_id)
    else:
        members = list(page_or_one(session, whole.course_id, student, 0, 1))
    graded = grades_in(session, [whole, *parts], None)
    found = graded[whole.id].of
    active = (
        m for m in members if found[m.person_id].attempts or found[m.person_id].score is not None
    )
    return [total_json(member, whole, parts, graded) for member in active]


def _show_totals(totals: list[Json], address: Address, as_json: bool) -> None:
    if as_json:
        for each in totals:
            show_json(each)
    elif not totals:
        out.print(f"Nothing has been submitted to {address} yet.")
    else:
        names = [name.removeprefix(f"{address.assignment}.") for name in totals[0]["parts"]]
        table = Table("student", "score", *names, "", box=None, pad_edge=False)
        for each in totals:
            scores = ("–" if score is None else f"{score:g}" for score in each["parts"].values())
            remark = QUEUED if each["status"] == QUEUED else ""
            name = Text(one_line(each["student"]))
            table.add_row(name, out_of(each["score"], each["max_score"]), *scores, remark)
        out.print(table)


def _row(result: Result) -> summary.Row:
    row = summary.Row(result.student, result.status, None, result.max_score, {}, "")
    row = summary.row_of(result.student, result.verdict) if result.verdict else row
    remarks = [row.remark, *_adjustments(result.standing)]
    remark = ", ".join(filter(None, remarks))
    return row._replace(
        status=result.status, score=result.standing.score, max_score=result.max_score, remark=remark
    )


def _adjustments(standing: Standing) -> list[str]:
    said = []
    if standing.days_late:
        said.append(f"{count(standing.days_late, 'day')} late")
    if standing.override:
        said.append("overridden")
    elif standing.counted and standing.counted.kept:
        said.append("not lowered by a regrade")
    if standing.counted and standing.counted.credits and not standing.override:
        said.append(f"{standing.counted.awarded:g} awarded")
    if standing.awaits_marks:
        said.append("still to be marked")
    elif standing.marking and standing.marking.points is not None and not standing.override:
        said.append(f"{standing.marking.points:g} by the rubric")
    return said


def _one_student(result: Result, language: Language) -> list[Text]:
    standing, full_marks = result.standing, result.max_score
    heading = word(f"label.attempts_{standing.terms.policy}", language, count=len(result.attempts))
    lines = [Text(heading, "bold")]
    for attempt in result.attempts:
        moment = f"{attempt.received_at.astimezone():%Y-%m-%d %H:%M:%S %Z}"
        score = "queued" if attempt.queued else out_of(attempt.score, result.max_automatic)
        mark = "→" if attempt is result.counted and attempt.score is not None else " "
        lines.append(Text(f"  {mark} {moment}  {score:>6}  {attempt.filename}"))
    if adjustments := ", ".join(_adjustments(standing)):
        lines.append(
            Text(f"The score is {out_of(standing.score, full_marks)}: {adjustments}.", "bold")
        )
    if result.verdict:
        lines += [Text(), *Report(out, language).lines(result.student, result.verdict)]
    return lines
