"""A platform's gradebook sheet as a table: its columns for grades, and how it writes numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grader.exchange.columns import PeopleColumns, cell_at, is_nobody, whole_name
from grader.exchange.gradebooks import Gradebook
from grader.exchange.sheets import Sheet
from grader.people.identifiers import ExternalIdentity

_NUMBER = re.compile(
    r"(?P<whole>\d{1,15}|\d{1,3}(?:[.,'’ ]\d{3}){1,4})(?:(?P<mark>[.,])(?P<fraction>\d{1,20}))?"
    r"(?P<exponent>[eE][+-]\d\d?)?"
)


class GradeColumn(NamedTuple):
    place: int
    heading: str
    title: str  # of the assignment
    full_marks: str = ""  # as the sheet writes them
    is_assignment: bool = True  # and no total


@dataclass(frozen=True)
class GradeTable:
    sheet: Sheet
    start: int  # the row of headings
    form: Gradebook | None = None
    columns: list[GradeColumn] = field(default_factory=list)
    people: PeopleColumns = field(default_factory=lambda: PeopleColumns({}))
    # Only Moodle's grading worksheet has these: each row's participant number.
    participants: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def headings(self) -> list[str]:
        row = self.sheet.rows[self.start]
        return [cell_at(row, place)[:300] for place in range(len(row))]

    @cached_property
    def rows(self) -> dict[int, list[str]]:
        """Those below the headings that hold anything, by their index in the sheet."""
        below = enumerate(self.sheet.rows[self.start + 1 :], self.start + 1)
        return {index: row for index, row in below if row}

    def cell(self, index: int, place: int) -> str:
        return cell_at(self.sheet.rows[index], place)

    def cells(self, place: int) -> dict[int, str]:
        return {index: cell_at(row, place) for index, row in self.rows.items()}

    @cached_property
    def identities(self) -> dict[int, ExternalIdentity]:
        """Whom each row names."""
        found = {}
        for index, row in self.rows.items():
            cells = self.people.cells(row)
            seen = ExternalIdentity(
                self.people.ids(row), whole_name(cells), cells.get("email", "").lower()
            )
            names_someone = seen.keys or seen.name or seen.email or index in self.participants
            if names_someone and not is_nobody(cells):
                found[index] = seen
        return found

    @cached_property
    def decimal_mark(self) -> str:
        """The sheet's own or, if it has no fraction, what goes with its separator."""
        id_places = {self.people.canvas_id, *self.people.places.values()}
        for row in self.rows.values():
            for place, cell in enumerate(row):
                found = _NUMBER.fullmatch(cell.strip())
                if not (found and found["mark"]) or place in id_places:
                    continue
                if found["exponent"] or len(found["fraction"]) < 3:
                    return found["mark"]
        return "," if self.sheet.separator == ";" else "."

    def number(self, text: str) -> float | None:
        """1,000.00 and 1.000,00 are a thousand. What 1,000 is depends on the sheet's own mark."""
        if not (found := _NUMBER.fullmatch(text)):
            return None
        whole, fraction = re.sub(r"\D", "", found["whole"]), found["fraction"] or ""
        if found["exponent"]:
            return float(f"{whole}.{fraction}{found['exponent']}")
        could_be_thousands = len(fraction) == 3 and len(found["whole"]) <= 3 and int(whole) > 0
        if could_be_thousands and found["mark"] != self.decimal_mark:
            return float(whole + fraction)
        return float(f"{whole}.{fraction}")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))
