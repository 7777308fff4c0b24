"""`grader results`."""

from rich.text import Text

from grader.cli.output import out, show_json, show_lines, tell
from grader.courses.assignments import parse_address
from grader.courses.class_results import results
from grader.exchange.result_json import result_json
from grader.feedback import summary
from grader.feedback.catalogue import word
from grader.feedback.terminal import Report, out_of
from grader.grades.results import Result
from grader.grades.scoring import Standing
from grader.language import Language
from grader.settings import read_settings
from grader.store.database import Database
from grader.text import count


def show(assignment: str, student: str | None, as_json: bool, language: Language) -> None:
    address, rows, failures = parse_address(assignment), [], []
    with Database(read_settings().database_url) as database:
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


def _row(result: Result) -> summary.Row:
    row = summary.Row(result.student, result.status, None, result.max_score, {}, "")
    row = summary.row_of(result.student, result.verdict) if result.verdict else row
    remarks = [row.remark, *_adjustments(result.standing)]
    remark = ", ".join(filter(None, remarks))
    return row._replace(status=result.status, score=result.standing.score, remark=remark)


def _adjustments(standing: Standing) -> list[str]:
    said = []
    if standing.days_late:
        said.append(f"{count(standing.days_late, 'day')} late")
    if standing.override:
        said.append("overridden")
    elif standing.counted and standing.counted.kept:
        said.append("not lowered by a regrade")
    return said


def _one_student(result: Result, language: Language) -> list[Text]:
    standing, full_marks = result.standing, result.max_score
    heading = word(f"label.attempts_{standing.terms.policy}", language, count=len(result.attempts))
    lines = [Text(heading, "bold")]
    for attempt in result.attempts:
        moment = f"{attempt.received_at.astimezone():%Y-%m-%d %H:%M:%S %Z}"
        score = "queued" if attempt.queued else out_of(attempt.score, full_marks)
        mark = "→" if attempt is result.counted and attempt.score is not None else " "
        lines.append(Text(f"  {mark} {moment}  {score:>6}  {attempt.filename}"))
    if adjustments := ", ".join(_adjustments(standing)):
        lines.append(
            Text(f"The score is {out_of(standing.score, full_marks)}: {adjustments}.", "bold")
        )
    if result.verdict:
        lines += [Text(), *Report(out, language).lines(result.student, result.verdict)]
    return lines
