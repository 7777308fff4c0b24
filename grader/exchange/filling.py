"""Fills in the grade column of a sheet that the instructor downloaded from their platform."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.exchange.editing import new_suffix, with_cells
from grader.exchange.grade_columns import choose_column, find_tables, full_marks
from grader.exchange.grade_tables import GradeColumn, GradeTable
from grader.exchange.gradebooks import Export, Gradebook, Scores
from grader.exchange.moodle_rows import MoodleRows
from grader.exchange.sheets import encoding_remark
from grader.people import reconciling
from grader.people.identifiers import ExternalIdentity
from grader.people.matching import MatchedBy
from grader.people.register import Register
from grader.store.database import Database
from grader.store.models import Assignment, Enrolment
from grader.text import count, one_line

_Owners = dict[int, Enrolment]  # by row, whose score belongs there
_EXCUSED = "EX"
_MAX_DOUBTS = 50
_ANOTHER_ASSIGNMENT = (
    "seems to be of another Moodle assignment: its participant numbers are not those of the "
    "archive that was imported here"
)


@dataclass(frozen=True)
class _OwnSheet:
    table: GradeTable
    column: GradeColumn
    identities: dict[int, ExternalIdentity]  # by row, with the ids that hold for this assignment
    warning: str = ""


def fill(
    session: Session,
    assignment: Assignment,
    data: bytes,
    form: Gradebook | None,
    heading: str = "",
    encoding: str = "",
) -> Export:
    """What the sheet shows of who is who lasts only if `session` is committed."""
    sheets = _read(session, assignment, data, form, heading, encoding)
    return _filled(session, assignment, data, sheets)


def fill_and_mend_roster(
    database: Database,
    assignment: Assignment,
    data: bytes,
    form: Gradebook | None,
    heading: str,
    actor_id: int | None,
    encoding: str = "",
) -> Export:
    """Also merges students whom one row's ids join, and parts those whom a name joined wrongly."""
    with database.reading() as session:
        sheets = _read(session, assignment, data, form, heading, encoding)
    identities = _identities(sheets)
    mended = reconciling.reconcile_in_slices(database, assignment.course, identities, actor_id)
    with database.reading() as session:
        made = _filled(session, assignment, data, sheets)
    return made._replace(remarks=made.remarks + mended)


def _read(
    session: Session,
    assignment: Assignment,
    data: bytes,
    form: Gradebook | None,
    heading: str,
    encoding: str,
) -> list[_OwnSheet]:
    """Each tab that has the assignment's column, as where there is one for each section."""
    sheets, refusals = [], []
    for table in find_tables(data, heading, encoding):
        try:
            choose_column(table, assignment, heading)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            sheets.append(_read_tab(session, assignment, table, form, heading))
    if not sheets:
        raise refusals[0]
    _require_one_tab_each(sheets)
    if sheets[1:] and new_suffix(data, sheets[0].table.sheet):
        raise InputError("only an xlsx or ods can be filled in in several sheets: save it as one")
    return sheets


def _identities(sheets: list[_OwnSheet]) -> list[ExternalIdentity]:
    return [seen for sheet in sheets for seen in sheet.identities.values()]


def _require_one_tab_each(sheets: list[_OwnSheet]) -> None:
    """One of the two may well be a backup."""
    tabs: dict[object, str] = {}
    for sheet in sheets:
        name = sheet.table.sheet.name
        for seen in sheet.identities.values():
            for key in filter(None, [*seen.keys.items(), seen.email]):
                if tabs.setdefault(key, name) != name:
                    both = one_line(f"“{tabs[key]}” and “{name}”", 100)
                    raise InputError(
                        f"the sheets {both} have the same students: hide the one that must stay "
                        "as it is"
                    )


def _read_tab(
    session: Session,
    assignment: Assignment,
    table: GradeTable,
    form: Gradebook | None,
    heading: str,
) -> _OwnSheet:
    if table.form and form and form not in (table.form, Gradebook.CSV, Gradebook.XLSX):
        raise InputError(f"this is a sheet from {table.form.title()}, not from {form.title()}")
    column = choose_column(table, assignment, heading)
    full_marks(table, column)  # which may refuse, and must do so before the roster is touched
    if not table.participants:
        return _OwnSheet(table, column, table.identities)
    moodle = MoodleRows(Register(session, assignment.course_id), assignment.id, table)
    if not moodle.is_of_another_assignment():
        numbered = {row: moodle.with_number(row, seen) for row, seen in table.identities.items()}
        return _OwnSheet(table, column, numbered)
    if not heading:
        raise InputError(
            f"this worksheet {_ANOTHER_ASSIGNMENT}. To fill it in all the same, name its column"
        )
    return _OwnSheet(table, column, table.identities, f"This worksheet {_ANOTHER_ASSIGNMENT}.")


def _filled(
    session: Session, assignment: Assignment, data: bytes, sheets: list[_OwnSheet]
) -> Export:
    # Before the scores are loaded, since it may move work from one line of the roster to another.
    reconciling.reconcile(session, assignment.course, _identities(sheets), None)
    scores, register = Scores(session, assignment), Register(session, assignment.course_id)
    scores.remarks += [sheet.warning for sheet in sheets if sheet.warning]
    owners, doubts = _owners(register, sheets, scores)
    for index, table in enumerate(sheet.table for sheet in sheets):
        if table.participants:
            moodle = MoodleRows(register, assignment.id, table)
            owners[index] = _with_groups(moodle, table, owners[index], scores)
    placed = {line for own in owners for line in own.values()}
    if scores.of and not placed:
        scored = one_line(", ".join(sorted(line.student for line in scores.of)), 100)
        raise InputError(
            f"no row of this sheet is surely of a student with a score ({scored}): "
            "is it this course's?" + "".join(f" {doubt}" for doubt in doubts[:3])
        )
    scores.remarks += doubts[:_MAX_DOUBTS]
    content, first = data, sheets[0].table.sheet
    for sheet, own in reversed(list(zip(sheets, owners, strict=True))):
        table = sheet.table
        values = _values(table, sheet.column, own, scores, names_tab=bool(sheets[1:]))
        cells = {(row, sheet.column.place): value for row, value in values.items()}
        content = with_cells(content, table.sheet, cells, table.decimal_mark)
    if suffix := new_suffix(data, first):
        scores.remarks.append(f"This is a new {suffix} file, with the values of that one sheet.")
    missing = sorted(scores.of.keys() - placed, key=lambda line: line.student)
    if missing and (doubt := encoding_remark(first.encoding, data.isascii())):
        scores.remarks.append(doubt)
    return scores.export(content, missing, "no row is surely theirs")._replace(new_suffix=suffix)


def _owners(
    register: Register, sheets: list[_OwnSheet], scores: Scores
) -> tuple[list[_Owners], list[str]]:
    """For each sheet. Also says which rows are in doubt. A namesake may be in another sheet."""
    owners, doubts = [_Owners() for _ in sheets], []
    rows = [(index, row) for index, sheet in enumerate(sheets) for row in sheet.identities]
    for (index, row), match in zip(rows, register.match_all(_identities(sheets)), strict=True):
        # A row's two lines may have been impossible to merge. Then neither score is surely its own.
        scored = [line for line in match.lines if line in scores.of]
        if len(scored) == 1:
            owners[index][row] = scored[0]
        elif match.by is MatchedBy.DOUBT:
            tab = f" of “{sheets[index].table.sheet.name}”" if sheets[1:] else ""
            doubts.append(one_line(f"Row {row + 1}{tab} is left as it was: {match.reason}."))
    return owners, doubts


def _with_groups(moodle: MoodleRows, table: GradeTable, own: _Owners, scores: Scores) -> _Owners:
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
    table: GradeTable, column: GradeColumn, owners: _Owners, scores: Scores, names_tab: bool
) -> dict[int, float]:
    """By row, out of the sheet's full marks. What its reader must know goes to the remarks."""
    stated, old = full_marks(table, column), table.cells(column.place)
    excused = {row for row in owners if old[row].upper() == _EXCUSED}
    factor, digits, scale = 1.0, 4, ""
    if not stated:
        scale = f", out of {scores.full_marks:g}: the sheet states no full marks"
    elif stated != scores.full_marks:
        factor, digits = stated / scores.full_marks, 2
        scale = f", scaled from {scores.full_marks:g} to {stated:g} points"
    values = {
        row: round(scores.of[line] * factor, digits)
        for row, line in owners.items()
        if row not in excused
    }
    filled = f"Filled in {count(len(values), 'score')} under “{one_line(column.heading, 100)}”"
    if names_tab:
        filled += f" in “{one_line(table.sheet.name, 100)}”"
    scores.remarks.insert(0, f"{filled}{scale}.")
    if replaced := sum(table.number(old[row]) not in (None, values[row]) for row in values):
        scores.remarks.append(f"Replaced what the sheet had: {count(replaced, 'grade')}.")
    if excused:
        scores.remarks.append(f"Excused, and left so: {count(len(excused), 'student')}.")
    return values
