"""Fills in the grade column of a sheet that the instructor downloaded from their platform."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy.orm import Session

from grader.courses.people import folded
from grader.courses.recognising import Register, Sighting, moodle_kind
from grader.errors import InputError
from grader.platforms.editing import with_cells
from grader.platforms.gradebooks import Export, Gradebook, Scores
from grader.platforms.rosters import sightings
from grader.platforms.sheets import TITLE_ROWS, Sheet, readings
from grader.store.models import Assignment, Enrolment
from grader.text import count, one_line

_NUMBER = r"\d+(?:[.,]\d+)?"
# How each heads an assignment's column.
_HEADINGS = {
    Gradebook.CANVAS: r"(?P<title>.+) \(\d+\)",
    Gradebook.BLACKBOARD: rf"(?P<title>.+?) \[[^\d\]]*(?P<most>{_NUMBER})[^\]]*\] ?(\|\d+)?",
    Gradebook.BRIGHTSPACE: rf"(?P<title>.+) Points Grade(?: <\D*(?P<most>{_NUMBER})?.*)?",
    Gradebook.MOODLE: r"(?i)(?P<title>grade|cijfer|beoordeling|note|nota|bewertung|calificación)",
}
_PARTICIPANT = r"\D{3,30}(\d{1,18})"


class _Column(NamedTuple):
    place: int
    heading: str
    title: str
    most: float | None


@dataclass(frozen=True)
class _Table:
    sheet: Sheet
    start: int  # the row of headings
    form: Gradebook | None
    columns: list[_Column]

    def cells(self, place: int) -> list[str]:
        below = self.sheet.rows[self.start + 1 :]
        return [row[place].strip() if place < len(row) else "" for row in below]


def fill(
    session: Session, assignment: Assignment, data: bytes, form: Gradebook | None, heading: str = ""
) -> Export:
    table, scores = _find_table(data, heading), Scores(session, assignment)
    if table.form and form in _HEADINGS and form is not table.form:
        raise InputError(f"this is a sheet from {table.form.title()}, not from {form.title()}")
    column = _choose(table, assignment, heading)
    owners = {
        r: line for r, line in _owners(session, assignment, table).items() if line in scores.of
    }
    if scores.of and not owners:
        raise InputError("no row of this sheet is of a student with a score: is it this course's?")
    stated, old = (
        _full_marks(table, column),
        dict(enumerate(table.cells(column.place), table.start + 1)),
    )
    most, excused = stated or scores.most, {row for row in owners if old[row].upper() == "EX"}
    if excused:
        scores.remarks.append(f"Excused, and left so: {count(len(excused), 'student')}.")
    cells = {
        (row, column.place): round(
            scores.of[line] * most / scores.most, 2 if most != scores.most else 4
        )
        for row, line in owners.items()
        if row not in excused
    }
    scaled = f", scaled from {scores.most:g} to {most:g} points" * (most != scores.most)
    scaled = scaled if stated else f", out of {most:g}: the sheet states no full marks"
    filled = f"Filled in {count(len(cells), 'score')} under “{one_line(column.heading, 100)}”"
    scores.remarks.insert(0, f"{filled}{scaled}.")
    content = with_cells(data, table.sheet, cells, _decimal_mark(table))
    missing = sorted(scores.of.keys() - set(owners.values()), key=lambda line: line.student)
    return scores.export(content, missing, "no row is surely theirs")


def _owners(session: Session, assignment: Assignment, table: _Table) -> dict[int, Enrolment]:
    """For each row that is surely one student's."""
    seen = sightings(table.sheet, table.start)
    if table.form is Gradebook.MOODLE:
        for row, text in enumerate(table.cells(0), table.start + 1):
            if found := re.fullmatch(_PARTICIPANT, text):
                known = seen.get(row, Sighting())
                seen[row] = replace(known, ids={moodle_kind(assignment.id): found[1]} | known.ids)
    register = Register(session, assignment.course_id, {repr(s): s for s in seen.values()}.values())
    owners = {row: line for row, each in seen.items() if (line := register.in_file(each))}
    claimed = set(owners.values())
    for row in seen.keys() - owners.keys():
        if (line := register.filed_as_username(seen[row])) and line not in claimed:
            owners[row] = line
    # Two different rows for one student: one of them is someone else.
    claims = Counter(line for line, _ in {(owners[row], repr(seen[row])) for row in owners})
    return {row: line for row, line in owners.items() if claims[line] == 1}


def _find_table(data: bytes, heading: str) -> _Table:
    tables = [
        table
        for sheet in readings(data)
        for start in range(min(len(sheet.rows), TITLE_ROWS))
        if len(sheet.rows[start]) > 1 and (table := _table_at(sheet, start, heading))
    ]
    if not tables:
        raise InputError(
            "no column for grades was found, or no students: the sheet needs their rows, under "
            "English or Dutch headings for id, username or email, and you may name its column"
        )
    return max(tables, key=lambda each: sum(map(bool, each.sheet.rows[each.start])))


def _table_at(sheet: Sheet, start: int, heading: str) -> _Table | None:
    row, table = [cell.strip()[:300] for cell in sheet.rows[start]], _Table(sheet, start, None, [])
    firsts = [cell for cell in table.cells(0) if cell]
    is_moodle = bool(firsts) and all(re.fullmatch(_PARTICIPANT, cell) for cell in firsts)
    is_moodle &= all(" " in cell for cell in firsts) or row[0].lower().startswith("identifi")
    is_moodle &= not re.fullmatch(_PARTICIPANT, row[0]) and bool(row[0])
    for form, pattern in _HEADINGS.items():
        matches = ((n, re.fullmatch(pattern, cell)) for n, cell in enumerate(row))
        columns = [
            _Column(n, row[n], found["title"], _number(found.groupdict().get("most") or ""))
            for n, found in matches
            if found
        ]
        if form is Gradebook.MOODLE and not is_moodle:
            continue
        if form is Gradebook.MOODLE and not columns:  # in any language, the maximum follows it
            places = [n for n in range(1, len(row)) if _constant(table, n + 1)]
            columns = [_Column(n, row[n], row[n], None) for n in places[-1:]]
        if columns and (form is Gradebook.MOODLE or sightings(sheet, start)):
            return replace(table, form=form, columns=columns)
    return table if heading and folded(heading.strip()) in map(folded, row) else None


def _choose(table: _Table, assignment: Assignment, heading: str) -> _Column:
    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", folded(text))

    names = {plain(heading)} if heading else {plain(assignment.title), plain(assignment.slug)}
    found = [each for each in table.columns if names & {plain(each.title), plain(each.heading)}]
    if heading and not found:
        row = enumerate(table.sheet.rows[table.start])
        found = [_Column(n, cell, cell, None) for n, cell in row if plain(cell) in names]
    # A lone column of another name is this assignment's only if it would overwrite nothing.
    if not found and not heading and len(table.columns) == 1:
        cells, own = enumerate(table.cells(table.columns[0].place)), _not_of_people(table)
        graded = any(_number(cell) is not None and row not in own for row, cell in cells)
        if table.form is Gradebook.MOODLE or not graded:
            found = table.columns
    if len(found) != 1:
        listed = one_line("”, “".join(each.heading for each in (found or table.columns)[:20]), 900)
        raise InputError(f"name the column to fill in: this sheet has “{listed}”")
    return found[0]


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(_NUMBER, text) else None


def _constant(table: _Table, place: int) -> float | None:
    values = set(table.cells(place)) - {""}
    return _number(values.pop()) if len(values) == 1 else None


def _full_marks(table: _Table, column: _Column) -> float | None:
    if table.form is Gradebook.MOODLE:
        return _constant(table, column.place + 1)
    stated = (_number(table.cells(column.place)[row]) for row in _not_of_people(table))
    return column.most or next(filter(None, stated), None)


def _not_of_people(table: _Table) -> list[int]:
    """Canvas has a row or two of its own below the headings, without an id, in any language."""
    ids = table.cells(1)[:3] if table.form is Gradebook.CANVAS else []
    return [row for row, id_ in enumerate(ids) if not id_]


def _decimal_mark(table: _Table) -> str:
    """The sheet's own or, if it has no fraction, what goes with its separator."""
    cells = (cell.strip() for row in table.sheet.rows for cell in row)
    marks = (found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d{1,2}", cell)))
    return next(marks, "," if table.sheet.separator == ";" else ".")
