"""An assignment's scores, as a file that a platform's gradebook imports."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.exchange.downloads import Table, assignment_grades
from grader.exchange.layouts import is_moodle_group
from grader.exchange.sheets import write_csv, write_xlsx
from grader.feedback.catalogue import points
from grader.grades.scoring import QUEUED
from grader.grades.totals import grades
from grader.people.enrolments import students
from grader.people.identifiers import CANVAS, STUDENT_ID, USERNAME, moodle_kind
from grader.people.register import Register
from grader.store.models import Assignment, Enrolment
from grader.text import count, one_line


class Gradebook(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    CSV = "csv"
    XLSX = "xlsx"


class Export(NamedTuple):
    content: bytes
    remarks: list[str]
    left_out: int = 0  # students with a score that is not in the file
    new_suffix: str = ""  # of a sheet that could not be filled in in its own format

    def name_for(self, given: str) -> str:
        """A file in another format must take the place of neither the sheet nor its source."""
        return f"{given.rsplit('.', 1)[0]}-filled{self.new_suffix}" if self.new_suffix else given


class Scores:
    """Of the students who have one."""

    def __init__(
        self, session: Session, assignment: Assignment, only: Collection[int] | None = None
    ) -> None:
        found, self.full_marks = grades(session, assignment)
        lines = students(session, assignment.course_id, only)
        self.of = {line: s for line in lines if (s := found[line.person_id].score) is not None}
        self.remarks = []
        if waiting := sum(found[line.person_id].status == QUEUED for line in lines):
            self.remarks.append(f"Still being graded: the work of {count(waiting, 'student')}.")
        if over := sum(score > self.full_marks for score in self.of.values()):
            self.remarks.append(f"Above full marks, by an override: {count(over, 'score')}.")
        if unmarked := sum(found[line.person_id].awaits_marks for line in lines):
            self.remarks.append(f"Still to be marked by hand: {count(unmarked, 'student')}.")
        if any(found[line.person_id].as_released().score != self.of[line] for line in self.of):
            self.remarks.append("These scores include marks that are not released to students.")
        if assignment.owner.held:
            self.remarks.append("These scores are still held back from students here.")

    def export(self, content: bytes, missing: Iterable[Enrolment], why: str) -> Export:
        names = [line.student for line in missing]
        remarks = list(self.remarks)
        if names:
            remarks.append(one_line(f"Left out, since {why}: {', '.join(names)}.", 20_000))
        return Export(content, remarks, len(names))


def file_ending(form: Gradebook) -> str:
    return f"grades.{form}" if form in (Gradebook.CSV, Gradebook.XLSX) else f"{form}.csv"


def file_name(assignment: Assignment, form: Gradebook) -> str:
    return f"{assignment.course.slug}-{assignment.slug}-{file_ending(form)}"


def export(
    session: Session, assignment: Assignment, form: Gradebook, only: Collection[int] | None = None
) -> Export:
    scores = Scores(session, assignment, only)
    if form in (Gradebook.CSV, Gradebook.XLSX):
        write = write_csv if form is Gradebook.CSV else write_xlsx
        return Export(write(assignment_grades(session, assignment, only)), scores.remarks)
    register = Register(session, assignment.course_id)
    ids = {line: _ids(register, line, assignment) for line in scores.of}
    rows = {line: _row(form, line, ids[line], points(round(scores.of[line], 4))) for line in ids}
    missing = [line for line, row in rows.items() if not row]
    why = f"their id in {form.title()} is not known"
    if form is Gradebook.MOODLE:
        numbered = [line for line in ids if ids[line].participant]
        if groups := [one for one in numbered if is_moodle_group(one.name, ids[one].participant)]:
            raise InputError(
                f"“{one_line(groups[0].name, 100)}” looks like a group, and only Moodle's grading "
                "worksheet says who is in it: give your own downloaded sheet"
            )
        if any(map(register.is_provisional, numbered)):
            scores.remarks.append(
                "If this is a group assignment, do not upload this file: a group's number would "
                "be taken for a participant's. Fill in Moodle's grading worksheet instead."
            )
    if missing and len(missing) == len(rows):
        raise InputError(f"nobody can be listed, since {why}: give your own downloaded sheet")
    table = _headings(form, assignment.title, scores.full_marks) + [
        row for row in rows.values() if row
    ]
    return scores.export(write_csv(table), missing, why)


class _StudentIds(NamedTuple):
    number: str
    username: str
    canvas: str
    participant: str


def _ids(register: Register, line: Enrolment, assignment: Assignment) -> _StudentIds:
    number = register.key_of(line, STUDENT_ID)
    return _StudentIds(
        line.student if number == line.student.lower() else number,  # in its own case
        register.key_of(line, USERNAME),
        register.key_of(line, CANVAS),
        register.key_of(line, moodle_kind(assignment.id)),
    )


def _row(form: Gradebook, line: Enrolment, ids: _StudentIds, score: float) -> list[object]:
    """Empty, if the platform would not know whose it is."""
    login = ids.username or ids.number
    if form is Gradebook.CANVAS and (ids.canvas or login):
        return [line.name, ids.canvas, ids.number, ids.username, "", score]
    if form is Gradebook.MOODLE and ids.participant:
        return [f"Participant {ids.participant}", score, ""]
    if form is Gradebook.BLACKBOARD and login:
        return [login, score]
    if form is Gradebook.BRIGHTSPACE and login:
        # An id that is only taken for one would contradict the username beside it.
        return ["" if ids.username else ids.number, ids.username, score, "#"]
    return []


def _headings(form: Gradebook, title: str, full_marks: float) -> Table:
    if form is Gradebook.CANVAS:
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
            ["Points Possible", "", "", "", "", points(full_marks)],
        ]
    if form is Gradebook.MOODLE:
        # Moodle needs these three. An empty column of feedback would erase what teachers wrote.
        return [["Identifier", "Grade", "Last modified (grade)"]]
    if form is Gradebook.BLACKBOARD:
        return [["Username", f"{title} [Total Pts: {full_marks:g} Score]"]]
    return [["OrgDefinedId", "Username", f"{title} Points Grade", "End-of-Line Indicator"]]
