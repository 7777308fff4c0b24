"""Moodle's grading worksheet and its gradebook's export.

Moodle translates every heading. Those of the commonest languages are known here, and in the others
a column is told by what it holds.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from grader.errors import InputError
from grader.exchange.columns import PARTICIPANT_WORDS, PeopleColumns, people_columns
from grader.exchange.grade_tables import GradeColumn, GradeTable, is_number
from grader.exchange.gradebooks import Gradebook
from grader.people.identifiers import folded
from grader.text import one_line

_PARTICIPANT = re.compile(r"(?P<word>\D{2,30}?) ?(?P<number>\d{1,18})")
_GRADE = ("grade", "cijfer", "beoordeling", "note", "nota", "bewertung", "calificacion")
_MAXIMUM = re.compile(r"ma[xk]s?im|massim|bestwertung")
_SCALE = ("scale", "schaal", "skala", "bareme", "escala")
# As in "Assignment: Lab 1 (Real)". Totals and grades that are typed in have no activity.
_ITEM = re.compile(
    r"(?:(?P<activity>[^:：]{1,40}?) ?[:：] ?)?(?P<title>.+?) ?[(（](?P<display>[^()\d]+)[)）]"
)
_AS_POINTS = ("real", "echt", "punkte", "brut", "brute")
_NOT_AS_POINTS = re.compile(r"percent|prozent|pourcent|porcent|lett?e?r|^note$|feedback|^retro")
_DEFAULT_EXPORT_PLACES = {"first name": 0, "last name": 1, "student id": 2}
_DEFAULT_EMAIL_PLACE = 5


def as_worksheet(table: GradeTable) -> GradeTable | None:
    if not (identifier := _identifier_column(table)):
        return None
    id_place, participants = identifier
    people = _people(table, id_place)
    if not people.places.keys() & {"name", "last name"} and _holds_names(table, id_place + 1):
        people = replace(people, places={**people.places, "name": id_place + 1})
    table = replace(table, form=Gradebook.MOODLE, people=people, participants=participants)
    others = [n for n in range(len(table.headings)) if n not in (id_place, *people.places.values())]
    maxima = {n: value for n in others if (value := _same_number_for_all(table, n))}
    columns = []
    for place in _grade_places(table, others, maxima):
        heading = table.headings[place]
        columns.append(GradeColumn(place, heading, heading, _full_marks(table, place, maxima)))
    if columns and any(folded(heading) in _SCALE for heading in table.headings):
        raise InputError("this Moodle assignment is graded on a scale: set it to points")
    return replace(table, columns=columns) if columns else None


def _identifier_column(table: GradeTable) -> tuple[int, dict[int, str]] | None:
    """Its place, and the number in each "Participant 70312". A row of totals has none."""
    found = []
    for place, heading in enumerate(table.headings):
        first_cells = (table.cell(index, place) for index in list(table.rows)[:5])
        if not heading or _PARTICIPANT.fullmatch(heading):
            continue
        if not any(map(_PARTICIPANT.fullmatch, first_cells)):
            continue
        cells = {index: cell for index, cell in table.cells(place).items() if cell}
        matches = {i: match for i, cell in cells.items() if (match := _PARTICIPANT.fullmatch(cell))}
        [(word, _)] = Counter(match["word"] for match in matches.values()).most_common(1)
        numbers = {i: match["number"] for i, match in matches.items() if match["word"] == word}
        if 2 * len(numbers) < len(cells):
            continue
        is_known = folded(word).startswith(PARTICIPANT_WORDS)
        is_headed = folded(heading).startswith("identifi")
        is_phrase = " " in cells[min(numbers)] or not word.isascii()  # and no id such as stud1001
        is_distinct = len(set(numbers.values())) == len(numbers)
        if is_known or is_headed or (is_phrase and is_distinct):
            found.append(((is_known, is_headed, -place), place, numbers))
    if not found:
        return None
    _, place, numbers = max(found, key=lambda each: each[0])
    return place, numbers


def _people(table: GradeTable, id_place: int | None = None) -> PeopleColumns:
    """A German worksheet heads its participant numbers "ID", which makes them no student ids."""
    headings = ["" if n == id_place else heading for n, heading in enumerate(table.headings)]
    people = people_columns(headings, list(table.rows.values()))
    if "email" not in people.places:
        places = [n for n in range(len(headings)) if _holds_addresses(table, n)]
        if len(places) == 1:
            people = replace(people, places={**people.places, "email": places[0]})
    return people


def _holds_addresses(table: GradeTable, place: int) -> bool:
    cells = [cell for cell in table.cells(place).values() if cell]
    return bool(cells) and all(re.fullmatch(r"[^@\s]+@[^@\s]+", cell) for cell in cells)


def _holds_names(table: GradeTable, place: int) -> bool:
    """With anonymous marking the status stands there instead, which many rows share."""
    cells = [cell for cell in table.cells(place).values() if cell]
    if not cells or any("@" in cell or is_number(cell) for cell in cells):
        return False
    has_addresses = any(_holds_addresses(table, n) for n in range(len(table.headings)))
    return has_addresses and 2 * len(set(cells)) > len(cells)


def _same_number_for_all(table: GradeTable, place: int) -> str:
    cells = {table.cell(index, place) for index in table.participants} - {""}
    numbers = set(map(table.number, cells))
    return min(cells) if len(numbers) == 1 and None not in numbers else ""


def _grade_places(table: GradeTable, others: list[int], maxima: Collection[int]) -> list[int]:
    headings = [folded(heading) for heading in table.headings]
    if known := [place for place in others if headings[place] in _GRADE]:
        return known
    numeric = []
    for place in others:
        cells = (table.cell(index, place) for index in table.participants)
        if headings[place] and all(is_number(cell) or not cell for cell in cells):
            numeric.append(place)
    # "Maximum grade" holds the word for "grade" in most languages. Unless moved, it comes next.
    named = [n for n in numeric if any(m != n and headings[n] in headings[m] for m in maxima)]
    return named or [n for n in numeric if n + 1 in maxima][-1:]


def _full_marks(table: GradeTable, grade_place: int, maxima: dict[int, str]) -> str:
    for place, heading in enumerate(table.headings):
        if _MAXIMUM.search(folded(heading)) and place != grade_place:
            if place not in maxima and any(table.cell(row, place) for row in table.participants):
                raise InputError(f"“{one_line(heading, 60)}” must be the same number in every row")
            return maxima.get(place, "")
    others = [text for place, text in maxima.items() if place != grade_place]
    return maxima.get(grade_place + 1) or (others[0] if len(others) == 1 else "")


def as_gradebook_export(table: GradeTable) -> GradeTable | None:
    items = {n: found for n, text in enumerate(table.headings) if (found := _ITEM.fullmatch(text))}
    as_points = {n: item for n, item in items.items() if folded(item["display"]) in _AS_POINTS}
    if not as_points and not any(item["activity"] for item in items.values()):
        return None
    people = _people(table)
    # Unless a site changes it, an export starts with first name, last name and ID number.
    if people.places.get("email") == _DEFAULT_EMAIL_PLACE and "last name" not in people.places:
        people = PeopleColumns({**_DEFAULT_EXPORT_PLACES, "email": _DEFAULT_EMAIL_PLACE})
    table = replace(table, form=Gradebook.MOODLE, people=people)
    if not table.identities:
        return None
    columns = [
        GradeColumn(place, item[0], item["title"], is_assignment=bool(item["activity"]))
        for place, item in (as_points or items).items()
        if _takes_points(table, place, item["display"])
    ]
    if not columns:
        raise InputError("this export has no points: export it with the display type “Real”")
    return replace(table, columns=columns)


def _takes_points(table: GradeTable, place: int, display: str) -> bool:
    has_percentages = any(cell.endswith("%") for cell in table.cells(place).values())
    return not has_percentages and not _NOT_AS_POINTS.search(folded(display))
