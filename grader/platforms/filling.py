"""Fills in the grade column of a sheet that the instructor downloaded from their platform."""

from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from grader.courses.recognising import Register, Sighting
from grader.errors import InputError
from grader.platforms.editing import with_cells
from grader.platforms.grade_columns import choose_column, find_table, full_marks
from grader.platforms.grade_tables import GradeColumn, GradeTable
from grader.platforms.gradebooks import Export, Gradebook, Scores
from grader.platforms.moodle_rows import MoodleRows
from grader.store.models import Assignment, Enrolment
from grader.text import count, one_line

_Owners = dict[int, Enrolment]  # by row, whose score belongs there
_EXCUSED = "EX"
_ANOTHER_ASSIGNMENT = (
    "seems to be of another Moodle assignment: its participant numbers are not those of the "
    "archive that was imported here"
)


def fill(
    session: Session, assignment: Assignment, data: bytes, form: Gradebook | None, heading: str = ""
) -> Export:
    table, scores = find_table(data, heading), Scores(session, assignment)
    if table.form and form and form not in (table.form, Gradebook.CSV, Gradebook.XLSX):
        raise InputError(f"this is a sheet from {table.form.title()}, not from {form.title()}")
    column = choose_column(table, assignment, heading)
    register = Register(session, assignment.course_id)
    if table.participants:
        owners = _worksheet_owners(register, assignment, table, scores, is_insisted=bool(heading))
    else:
        owners = _with_scores(_lines(register, table.sightings), scores)
    if scores.of and not owners:
        raise InputError("no row of this sheet is of a student with a score: is it this course's?")
    values = _values(table, column, owners, scores)
    cells = {(row, column.place): value for row, value in values.items()}
    content = with_cells(data, table.sheet, cells, table.decimal_mark)
    missing = sorted(scores.of.keys() - set(owners.values()), key=lambda line: line.student)
    return scores.export(content, missing, "no row is surely theirs")


def _lines(register: Register, seen: Mapping[int, Sighting]) -> dict[int, Sequence[Enrolment]]:
    """For each row that is surely one student's, their lines on the roster."""
    matches = register.match_all(list(seen.values()))
    return {row: match.lines for row, match in zip(seen, matches, strict=True) if match.lines}


def _with_scores(lines: Mapping[int, Sequence[Enrolment]], scores: Scores) -> _Owners:
    """A row may join two lines of the roster. If both have a score, neither is surely its own."""
    scored = {row: [line for line in own if line in scores.of] for row, own in lines.items()}
    return {row: own[0] for row, own in scored.items() if len(own) == 1}


def _worksheet_owners(
    register: Register, assignment: Assignment, table: GradeTable, scores: Scores, is_insisted: bool
) -> _Owners:
    moodle = MoodleRows(register, assignment.id, table)
    lines = _lines(register, table.sightings)
    if not moodle.is_of_another_assignment(lines):
        numbered = {row: moodle.with_number(row, seen) for row, seen in table.sightings.items()}
        lines = _lines(register, numbered)
    elif is_insisted:
        scores.remarks.append(f"This worksheet {_ANOTHER_ASSIGNMENT}.")
    else:
        raise InputError(
            f"this worksheet {_ANOTHER_ASSIGNMENT}. To fill it in all the same, name its column"
        )
    own = _with_scores(lines, scores)
    groups = {row: moodle.group_of(row) for row in table.participants}
    shared = {row: group for row, group in groups.items() if group and group in scores.of}
    if members := shared.keys() - own.keys():
        scores.remarks.append(f"Given their group's score: {count(len(members), 'student')}.")
    if apart := sorted(own[row].student for row in shared.keys() & own.keys()):
        names = one_line(", ".join(apart), 20_000)
        scores.remarks.append(f"Given their own score, and not their group's: {names}.")
    if moodle.groups & scores.of.keys() and not (shared or own):
        raise InputError(
            "the scores here are of Moodle's groups, and no row of this sheet is in one of them: "
            "give the group assignment's own worksheet, with its “Group” column"
        )
    return shared | own


def _values(
    table: GradeTable, column: GradeColumn, owners: _Owners, scores: Scores
) -> dict[int, float]:
    """By row, out of the sheet's full marks. What its reader must know goes to the remarks."""
    stated, old = full_marks(table, column), table.cells(column.place)
    excused = {row for row in owners if old[row].upper() == _EXCUSED}
    factor, digits, scale = 1.0, 4, ""
    if not stated:
        scale = f", out of {scores.most:g}: the sheet states no full marks"
    elif stated != scores.most:
        factor, digits = stated / scores.most, 2
        scale = f", scaled from {scores.most:g} to {stated:g} points"
    values = {
        row: round(scores.of[line] * factor, digits)
        for row, line in owners.items()
        if row not in excused
    }
    filled = f"Filled in {count(len(values), 'score')} under “{one_line(column.heading, 100)}”"
    scores.remarks.insert(0, f"{filled}{scale}.")
    if replaced := sum(table.number(old[row]) not in (None, values[row]) for row in values):
        scores.remarks.append(f"Replaced what the sheet had: {count(replaced, 'grade')}.")
    if excused:
        scores.remarks.append(f"Excused, and left so: {count(len(excused), 'student')}.")
    return values
