"""Reads a roster from a sheet, as its headings suggest or as the instructor chooses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple

from grader.errors import InputError
from grader.exchange.columns import (
    FIELDS,
    ROUNDED_ID,
    PeopleColumns,
    candidates,
    cell_at,
    is_nobody,
    letters,
    people_columns,
    whole_name,
)
from grader.exchange.heading_words import is_like_a_name
from grader.exchange.sheets import (
    MAX_ROWS,
    TITLE_ROWS,
    Sheet,
    encoding_remark,
    readings,
    too_many_rows,
)
from grader.exchange.titles import is_section_name
from grader.people.identifiers import CANVAS, USERNAME, email_key, student_key, tidy
from grader.people.roster_changes import Entry
from grader.people.sections import section_key
from grader.store.models import Role
from grader.text import one_line, ungarbled

_MAX_NAME_CHARS = 200
_SAMPLE_ROWS = 5
_ROLE_WORDS = {
    Role.STUDENT: "student learner leerling cursist",
    Role.ASSISTANT: "assistant ta teachingassistant noneditingteacher reader assistent",
    Role.INSTRUCTOR: "instructor teacher editingteacher lecturer professor docent lesgever",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_TOTAL_WORDS = (
    *("total", "totals", "grand total", "subtotal", "totaal", "gesamt", "summe"),
    *("average", "class average", "median", "gemiddelde", "mittelwert", "durchschnitt"),
)
_PAGE_NUMBER = re.compile(r"(?i)(page|pagina|blz\.|seite) \d+( ?(of|van|von|sur|/) ?\d+)?")
_NO_HEADINGS = (
    "no row of headings was found: above the people, name a column “student id” or "
    "“email”, and if you like “name” and “role”"
)


class Roster(NamedTuple):
    entries: list[Entry]
    report: str  # how the file was read, so that a misreading shows


@dataclass(frozen=True)
class RosterChoices:
    """What an instructor says of their file."""

    encoding: str = ""  # one of `ENCODINGS`
    columns: Mapping[str, int | None] | None = None  # for each of `FIELDS`, from 0
    # Where no headings are recognised. Unsaid, an address or an id with a digit makes it a person.
    first_row_is_person: bool | None = None


@dataclass
class RosterReading:
    """How far the reading of a file came, for the instructor to check or to correct."""

    encoding: str = ""  # one of `ENCODINGS`; empty for a workbook
    headings: list[str] = field(default_factory=list)  # or else the first row
    headings_recognised: bool = False
    first_row_is_person: bool = False
    sample: list[list[str]] = field(default_factory=list)  # the first rows below `headings`
    columns: dict[str, int] = field(default_factory=dict)  # for each field that has one
    entries: list[Entry] = field(default_factory=list)
    report: str = ""
    problem: str = ""  # why there are no entries


_UNSAID = RosterChoices()


def read_roster(data: bytes, choices: RosterChoices = _UNSAID) -> Roster:
    reading = preview_roster(data, choices)
    if reading.problem:
        raise InputError(reading.problem)
    return Roster(reading.entries, reading.report)


def preview_roster(data: bytes, choices: RosterChoices = _UNSAID) -> RosterReading:
    """Refuses nothing, since another choice may mend the problem."""
    reading = RosterReading(choices.encoding)
    try:
        _read(data, choices, reading)
    except InputError as error:
        reading.problem = str(error)
    return reading


def _read(data: bytes, choices: RosterChoices, reading: RosterReading) -> None:
    sheets = readings(data, choices.encoding)
    sheets = _with_sections_joined(sheets)
    recognised = _find_headings(sheets)
    sheet, start = recognised or _first_row_of_table(sheets)
    if recognised:
        sheet, start = _with_one_row_of_headings(sheet, start)
    headings, below = sheet.rows[start], sheet.rows[start + 1 :]
    reading.encoding, reading.headings_recognised = sheet.encoding, bool(recognised)
    reading.headings = [one_line(tidy(cell), 100) for cell in headings]
    for row in [row for row in below if row][:_SAMPLE_ROWS]:
        reading.sample.append([one_line(cell_at(row, n), 100) for n in range(len(headings))])

    chosen = _chosen_columns(choices, len(headings))
    if chosen is None and not recognised:
        raise InputError(_NO_HEADINGS)
    columns = people_columns(headings, below, chosen)
    reading.columns = dict(columns.places)
    if columns.section is not None:
        reading.columns["section"] = columns.section
    if chosen is None:
        _require_one_column_each(headings)
    elif not chosen.keys() & {"student id", "username", "email"}:
        raise InputError("choose the column that has the student id or the email address")
    if not recognised:
        reading.first_row_is_person = _is_person(columns.cells(headings), choices)

    first = start if reading.first_row_is_person else start + 1
    captions: list[int] = []
    entries = list(_entries(sheet, start, first, columns, captions))
    if _is_head_count(entries):
        captions.append(int(entries.pop().place.removeprefix("row ")))
    if not entries:
        raise InputError("there is nobody below the headings")
    if len(entries) > MAX_ROWS:
        raise too_many_rows()
    reading.entries = distinct(_with_lists_split(entries))
    reading.report = _report(reading, captions, data.isascii())
    if chosen is None:
        reading.report += _remark_on_names(reading)
    if " + " in sheet.name:
        reading.report += one_line(f" Read as one list, with rows counted on: {sheet.name}.", 300)


def _with_sections_joined(sheets: list[Sheet]) -> list[Sheet]:
    """Tabs such as "Group A" and "Group B". Any other may list those who have left."""
    tables = [found for sheet in sheets if sheet.name and (found := _find_headings([sheet]))]
    are_sections = all(
        is_section_name(sheet.name) or re.match(r"(?i)lab\b|tutorial\b", sheet.name)
        for sheet, _ in tables
    )
    if not (tables[1:] and are_sections) or len({(*s.rows[start],) for s, start in tables}) > 1:
        return sheets
    (first, _), *others = tables
    rows = [row for sheet, start in others for row in sheet.rows[start + 1 :]]
    return [first._replace(rows=first.rows + rows, name=" + ".join(s.name for s, _ in tables))]


def _find_headings(sheets: Sequence[Sheet]) -> tuple[Sheet, int] | None:
    """The row that names the most fields, among them an id or an address."""
    found = []
    for sheet in sheets:
        for index, row in enumerate(sheet.rows[:TITLE_ROWS]):
            fields = candidates(row).keys()
            if fields & {"student id", "email"}:
                found.append((len(fields), sheet, index))
    if not found:
        return None
    in_workbook = list(dict.fromkeys(sheet.name for _, sheet, _ in found if sheet.name))
    if len(in_workbook) > 1:
        names = one_line(" and ".join(in_workbook[:2]), 100)
        raise InputError(f"the sheets {names} both hold a roster: save each as a file of its own")
    _, sheet, index = max(found, key=lambda each: each[0])
    return sheet, index


def _with_one_row_of_headings(sheet: Sheet, start: int) -> tuple[Sheet, int]:
    """As where "Name" spans "First name" and "Last name" in the row below it."""
    upper, lower = [*sheet.rows[start : start + 2], []][:2]
    filled = [cell for cell in lower if cell.strip()]
    if len(filled) < 2 or not all(candidates([cell]) for cell in filled):
        return sheet, start
    rows = list(sheet.rows)
    rows[start + 1] = [below or above for above, below in zip_longest(upper, lower, fillvalue="")]
    return sheet._replace(rows=rows), start + 1


def _is_head_count(entries: Sequence[Entry]) -> bool:
    """Whether the last row only counts the others, in the column of their longer ids."""
    if len(entries) < 3 or entries[-1].email or entries[-1].student != str(len(entries) - 1):
        return False
    return all(len(each.student) > len(entries[-1].student) + 1 for each in entries[:-1])


def _first_row_of_table(sheets: Sequence[Sheet]) -> tuple[Sheet, int]:
    """Where a table without known headings starts. A title above it has only one cell."""

    def parted_rows(sheet: Sheet) -> list[int]:
        return [n for n, row in enumerate(sheet.rows[:TITLE_ROWS]) if sum(map(bool, row)) > 1]

    if not (filled := [sheet for sheet in sheets if sheet.rows]):
        raise InputError("this file is empty")
    # A comma also stands in names, so another separator that parts as many rows is the likelier.
    sheet = max(filled, key=lambda each: (len(parted_rows(each)), each.separator != ","))
    starts = parted_rows(sheet) or [n for n, row in enumerate(sheet.rows) if row]
    return sheet, starts[0]


def _chosen_columns(choices: RosterChoices, width: int) -> dict[str, int] | None:
    if choices.columns is None:
        return None
    chosen = {name: place for name, place in choices.columns.items() if place is not None}
    for name, place in chosen.items():
        if name not in FIELDS or not 0 <= place < width:
            raise InputError(f"this sheet has no such column for “{one_line(name, 40)}”")
    return chosen


def _require_one_column_each(headings: Sequence[str]) -> None:
    for name, rivals in candidates(headings).items():
        if len(rivals) > 1 and name not in ("username", "section"):
            both = one_line("” and “".join(headings[n] for n in rivals[:2]), 100)
            raise InputError(f"the columns “{both}” could both be the {name}: remove one")


def _is_person(cells: Mapping[str, str], choices: RosterChoices) -> bool:
    if choices.first_row_is_person is not None:
        return choices.first_row_is_person
    return "@" in cells.get("email", "") or any(map(str.isdigit, cells.get("student id", "")))


def _report(reading: RosterReading, captions: Sequence[int], is_ascii: bool) -> str:
    places = sorted(set(reading.columns.values()))
    if reading.first_row_is_person:
        used = [str(place + 1) for place in places]
    else:
        used = [one_line(reading.headings[place], 30) for place in places]
    report = f"Columns read: {', '.join(used)}."
    if remark := encoding_remark(reading.encoding, is_ascii):
        report += f" {remark}"
    if captions:
        rows = one_line(", ".join(map(str, captions)), 60)
        report += f" Rows left out, as they name nobody: {rows}."
    return report


def _remark_on_names(reading: RosterReading) -> str:
    """Where a name or half of it is missing, and a column that was not read may hold it."""
    missing = [part for part in ("first name", "last name") if part not in reading.columns]
    unread = [
        heading
        for place, heading in enumerate(reading.headings)
        if place not in reading.columns.values() and is_like_a_name(heading)
    ]
    if "name" in reading.columns or not (missing and unread):
        return ""
    what = "name" if missing[1:] else missing[0]
    listed = one_line("” or “".join(unread[:3]), 150)
    return f" No {what}s were read: if “{listed}” holds them, choose it, or call it “{what}”."


def _entries(
    sheet: Sheet, start: int, first: int, columns: PeopleColumns, captions: list[int]
) -> Iterator[Entry]:
    """From the row `first` on. The numbers of rows that are mere captions go to `captions`."""
    headings = sheet.rows[start]
    widths = (sum(bool(cell.strip()) for cell in row) for row in sheet.rows)
    last_of_table = max((n for n, width in enumerate(widths, 1) if width > 1), default=0)
    known = {cell.strip().lower() for cell in headings} - {""} if first > start else set()
    for number, row in enumerate(sheet.rows[first:], first + 1):
        has_a_heading = any(cell.strip().lower() in known for cell in row)
        if not row or (has_a_heading and _repeats_headings(row, headings, number)):
            continue
        cells, aliases = columns.cells(row), columns.aliases(row)
        is_student_number = columns.has_student_numbers
        if aliases and not (cells.get("student id") or cells.get("email")):
            cells["student id"] = aliases.get(USERNAME) or aliases[CANVAS]
            is_student_number = False
        if not any(cells.values()) or is_nobody(cells):
            continue
        is_note = number > last_of_table + 1 and not (cells.get("student id") or cells.get("email"))
        if len(headings) > 1 and (is_note or _is_caption(row, cells)):
            captions.append(number)
            continue
        try:
            if sheet.separator:
                _require_well_quoted(row, len(headings), sheet.separator)
            entry = entry_from(cells, f"row {number}")
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None
        yield replace(
            entry,
            aliases=aliases,
            is_student_number=is_student_number,
            sections=columns.sections(row),
        )


def _repeats_headings(row: list[str], headings: list[str], number: int) -> bool:
    """As where two files were joined. The second must have its columns in the same places."""
    if [tidy(cell).lower() for cell in row] == [tidy(cell).lower() for cell in headings]:
        return True
    if any(cell.strip()[-1:].isdigit() or "@" in cell for cell in row):
        return False  # a person, whose role may be "Student" as a heading is
    fields = candidates(row)
    places = {place for found in fields.values() for place in found}
    if len(places) < 2 or not fields.keys() & {"student id", "email"}:
        return False
    if fields != candidates(headings):
        raise InputError(f"row {number} starts a list with other columns: import each on its own")
    return True


def _is_caption(row: list[str], cells: dict[str, str]) -> bool:
    """Such as "Total: 2 students" or "Group B". A name alone may be someone who lacks an id."""
    filled = [cell for cell in row if cell.strip()]
    first, others = tidy(filled[0]), filled[1:]
    if all(cell.strip(" .")[:1] in ("@", "") for cell in filled):  # a formula, dragged too far
        return True
    if any("@" in cell or "\n" in cell for cell in filled):
        return False
    is_total = any(cell.strip(" :").lower() in _TOTAL_WORDS for cell in filled)
    is_rule = not any(map(str.isalnum, "".join(filled)))  # such as a line of dashes
    is_section = not others and is_section_name(first) and " " in first
    is_footer = any(_PAGE_NUMBER.fullmatch(cell.strip()) for cell in filled)
    if first.endswith(":") or is_footer or is_total or is_rule or is_section:
        return True
    if others or " " not in first or not re.search(r"[^\W\d]{3}", first):
        return False
    return first == cells.get("student id") or bool(re.search(r"[\d:]", first))


def _require_well_quoted(row: list[str], width: int, separator: str) -> None:
    if any(cell.strip() for cell in row[width:]):
        raise InputError(f"it has more cells than headings: quote a cell that holds {separator!r}")
    # Such a quote swallows the rows below it, and their people would silently be left out.
    swallowed = (line for cell in row for line in cell.split("\n")[1:] if line)
    if any(line.count(separator) >= width - 1 for line in swallowed):
        raise InputError("a quote is not closed")


def entry_from(cells: dict[str, str], place: str = "") -> Entry:
    student, email, role = (cells.get(column, "") for column in ("student id", "email", "role"))
    if not (student or email):
        raise InputError("a person needs a student id or an email address")
    if ROUNDED_ID.fullmatch(student):
        raise InputError(
            f"a spreadsheet has rounded the id to {student}: format that column as text"
        )
    if student:
        student_key(student)
    if (
        len(name := whole_name({key: ungarbled(cell) for key, cell in cells.items()}))
        > _MAX_NAME_CHARS
    ):
        raise InputError(f"a name has at most {_MAX_NAME_CHARS} characters")
    known_role = _ROLES.get(letters(role)) if role else None
    if role and not known_role:
        raise InputError(f"the role “{one_line(role, 40)}” is not student, assistant or instructor")
    return Entry(student, name, email and email_key(email), known_role, place)


def _with_lists_split(entries: list[Entry]) -> list[Entry]:
    """Canvas writes "A, B, and C". A name may have a comma too, so each part must be known."""
    known = {section_key(name) for entry in entries for name in entry.sections}

    def split(name: str) -> list[str]:
        parts = re.split(r", (?:and )?| and ", name)
        return parts if all(section_key(part) in known for part in parts) else [name]

    return [
        replace(each, sections=tuple(part for name in each.sections for part in split(name)))
        if each.sections
        else each
        for each in entries
    ]


def distinct(entries: Sequence[Entry]) -> list[Entry]:
    """Someone in two sections is listed twice. That is fine, unless the rows disagree."""
    seen: dict[str, Entry] = {}
    for entry in entries:
        first = seen.setdefault(key := entry.student.lower() or entry.email, entry)
        same_name = first.name.lower() == entry.name.lower()
        if not same_name or (first.email, first.role) != (entry.email, entry.role):
            who = entry.student or entry.email
            raise InputError(f"{first.place} and {entry.place} are both {who}, and they differ")
        if entry.sections != first.sections:
            seen[key] = replace(first, sections=(*dict.fromkeys(first.sections + entry.sections),))
    return list(seen.values())
