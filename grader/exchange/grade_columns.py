"""Finds the table in a sheet from any platform, and in it the column of one assignment."""

import re
from dataclasses import replace

from grader.errors import InputError
from grader.exchange.columns import CANVAS_ASSIGNMENT, letters, people_columns
from grader.exchange.grade_tables import GradeColumn, GradeTable, is_number
from grader.exchange.gradebooks import Gradebook
from grader.exchange.moodle_sheets import as_gradebook_export, as_worksheet
from grader.exchange.sheets import TITLE_ROWS, readings
from grader.people.identifiers import folded
from grader.store.models import Assignment
from grader.text import one_line

_FULL_MARKS = r"(?P<full_marks>\d(?:[\d.,]*\d)?(?:[eE][+-]\d+)?)"
# How each heads an assignment's column.
_HEADINGS = {
    Gradebook.CANVAS: CANVAS_ASSIGNMENT,
    Gradebook.BLACKBOARD: re.compile(rf"(?P<title>.+?) \[[^\d\]]*{_FULL_MARKS}[^\]]*\] ?(\|\d+)?"),
    Gradebook.BRIGHTSPACE: re.compile(rf"(?i)(?P<title>.+) Points Grade(?: <\D*{_FULL_MARKS}?.*)?"),
}
_CANVAS_OWN_ROWS = 3


def find_tables(data: bytes, heading: str = "", encoding: str = "") -> list[GradeTable]:
    """At most one in each tab. With `heading`, any sheet will do that has that column."""
    starts = [
        GradeTable(sheet, start)
        for sheet in readings(data, encoding)
        for start, row in enumerate(sheet.rows[:TITLE_ROWS])
        if len(row) > 1
    ]
    found: dict[str, GradeTable] = {}
    # Headings fill their row, and the right separator parts the most cells.
    for start in sorted(starts, key=lambda each: -sum(map(bool, each.headings))):
        if start.sheet.name not in found and (table := _recognised(start, heading)):
            found[start.sheet.name] = table
    if found:
        return list(found.values())
    raise InputError(
        "no column for grades was found, or no students: the sheet needs their rows, under "
        "headings for id, username or email, and you may name its column"
    )


def _recognised(table: GradeTable, heading: str) -> GradeTable | None:
    if any("@" in cell and " " not in cell for cell in table.headings):
        return None  # a person's row
    table = replace(table, people=people_columns(table.headings, list(table.rows.values())))
    for form, pattern in _HEADINGS.items():
        columns = [
            GradeColumn(place, text, found["title"], found.groupdict().get("full_marks") or "")
            for place, text in enumerate(table.headings)
            if (found := pattern.fullmatch(text))
        ]
        if columns and table.identities:
            return replace(table, form=form, columns=columns)
    if moodle := as_worksheet(table) or as_gradebook_export(table):
        return moodle
    return table if heading and _plain(heading) in map(_plain, table.headings) else None


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", folded(text))


def choose_column(table: GradeTable, assignment: Assignment, heading: str = "") -> GradeColumn:
    names = {_plain(heading)} if heading else {_plain(assignment.title), _plain(assignment.slug)}
    found = [each for each in table.columns if names & {_plain(each.title), _plain(each.heading)}]
    if heading and not found:
        headings = enumerate(table.headings)
        found = [GradeColumn(n, text, text) for n, text in headings if _plain(text) in names]
    assignments = [each for each in table.columns if each.is_assignment]
    # A lone column of another name is this assignment's only if it would overwrite nothing.
    is_lone = not found and not heading and len(assignments) == 1
    if is_lone and (table.participants or not _has_grades(table, assignments[0])):
        found = assignments
    if len(found) != 1:
        listed = one_line("”, “".join(each.heading for each in (found or table.columns)[:20]), 900)
        raise InputError(f"name the column to fill in: this sheet has “{listed}”")
    return found[0]


def _has_grades(table: GradeTable, column: GradeColumn) -> bool:
    own_rows = _canvas_own_rows(table)
    cells = table.cells(column.place).items()
    return any(is_number(cell) for index, cell in cells if index not in own_rows)


def full_marks(table: GradeTable, column: GradeColumn) -> float | None:
    """None if the sheet states none."""
    in_own_rows = (table.cell(index, column.place) for index in _canvas_own_rows(table))
    for text in (column.full_marks, *in_own_rows):
        if not any(map(str.isdigit, text)):  # such as "Manual Posting"
            continue
        if (full_marks := table.number(text)) is None:
            raise InputError(f"the full marks “{one_line(text, 40)}” are not a number")
        return full_marks or None
    return None


def _canvas_own_rows(table: GradeTable) -> list[int]:
    """That of Points Possible, wherever sorting has put it, or else the first without an id."""
    if table.form is not Gradebook.CANVAS:
        return []
    people = table.people
    id_places = [people.canvas_id, *map(people.places.get, ("student id", "username", "email"))]
    without_id = [
        index
        for index in table.rows
        if not any(table.cell(index, place) for place in id_places if place is not None)
    ]
    named = [index for index in without_id if "pointspossible" in map(letters, table.rows[index])]
    if named or not any(place is not None for place in id_places):
        return named
    first_person = min(table.rows.keys() - set(without_id), default=len(table.sheet.rows))
    return [index for index in without_id[:_CANVAS_OWN_ROWS] if index < first_person]
