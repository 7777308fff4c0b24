"""What the previews of a roster and of an archive share: the waiting file, and its rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from fastapi import Response
from sqlalchemy.orm import Session

from grader.courses.importing import Bundle
from grader.errors import InputError
from grader.exchange.columns import FIELDS
from grader.exchange.rosters import RosterChoices, RosterReading
from grader.people import enrolments, pending_imports
from grader.people.identifiers import names_are_unlike
from grader.people.matching import Decision, Match, MatchedBy
from grader.people.roster_changes import Entry
from grader.people.roster_index import given_name
from grader.store.models import PendingImport
from grader.web import paging
from grader.web.access import Visit
from grader.web.forms import Form, parse_id
from grader.web.rendering import redirect

READ_AS_BEFORE = "Your choices are as they were. Nothing is imported yet."


class RowState(StrEnum):
    """What most needs the instructor's eye comes first."""

    LEFT_OUT = "left out"
    NAMESAKE = "new, but with a namesake"
    RENAMED = "matched, but under another name"
    CHOSEN = "chosen by you"
    BY_NAME = "matched by name"
    NEW = "new"
    BY_ADDRESS = "matched by address"
    BY_ID = "matched by id"


_STATES = {
    MatchedBy.DOUBT: RowState.LEFT_OUT,
    MatchedBy.CHOICE: RowState.CHOSEN,
    MatchedBy.NAME: RowState.BY_NAME,
    MatchedBy.NOBODY: RowState.NEW,
    MatchedBy.ADDRESS: RowState.BY_ADDRESS,
    MatchedBy.ID: RowState.BY_ID,
}


@dataclass(frozen=True)
class PreviewRow:
    index: int
    source: Entry | Bundle
    match: Match
    decision: Decision | None

    @cached_property
    def state(self) -> RowState:
        if self.match.by is MatchedBy.NOBODY and self.match.candidates:
            return RowState.NAMESAKE
        line = self.match.line
        if line and self.match.by in (MatchedBy.ID, MatchedBy.ADDRESS):
            named = self.source.owner if isinstance(self.source, Bundle) else self.source
            is_label = named.name.lower() in (line.student.lower(), line.email)
            if not is_label and names_are_unlike(named.name, given_name(line)):
                return RowState.RENAMED
        return _STATES[self.match.by]


@dataclass(frozen=True)
class PreviewRows:
    page: paging.Page[PreviewRow]
    counts: Counter[RowState]


def rows(
    visit: Visit,
    sources: Sequence[Entry | Bundle],
    matches: Sequence[Match],
    decisions: Mapping[int, Decision],
) -> PreviewRows:
    every = [
        PreviewRow(index, source, match, decisions.get(index))
        for index, (source, match) in enumerate(zip(sources, matches, strict=True))
    ]
    ranks = {state: rank for rank, state in enumerate(RowState)}
    every.sort(key=lambda row: (ranks[row.state], row.decision is None))
    return PreviewRows(paging.page_of(visit, every), Counter(row.state for row in every))


def _assignment_id(visit: Visit) -> int | None:
    return visit.assignment.id if "assignment" in visit.request.path_params else None


def keep(visit: Visit, field: str, reading: dict[str, Any] | None = None) -> int:
    content = visit.form.file(field)
    filename, _ = visit.form.files[field]
    database = visit.service.database
    return pending_imports.keep(
        database, visit.course.id, _assignment_id(visit), filename, content, reading
    )


def _find(session: Session, visit: Visit) -> PendingImport:
    import_id = visit.path_id("pending")
    if pending := pending_imports.find(session, visit.course.id, _assignment_id(visit), import_id):
        return pending
    raise InputError(
        "this file is not waiting any more: it was imported or cancelled, or an hour has passed"
    )


def waiting(visit: Visit) -> tuple[PendingImport, bytes]:
    with visit.reading() as session:
        pending = _find(session, visit)
        return pending, pending_imports.content_of(session, pending)


def cancel(visit: Visit) -> str:
    with visit.reading() as session:
        pending = _find(session, visit)
    pending_imports.discard(visit.service.database, pending.id)
    return "Nothing was imported."


def decide(visit: Visit, preview: str) -> Response:
    """Keeps the instructor's word on one row, and returns to the page `preview`."""
    with visit.writing() as session:
        pending = _find(session, visit)
        pending_imports.decide(pending, visit.form.id("row"), _decision(session, visit))
    page = parse_id(visit.form.raw("page")) or 1
    return redirect(visit, f"{visit.url(preview)}?page={page}", "Noted. Nothing is imported yet.")


def _decision(session: Session, visit: Visit) -> Decision | None:
    form, course_id = visit.form, visit.course.id
    if form.flag("undo"):
        return None
    if form.flag("leave_out") or form.flag("new"):
        return Decision(leave_out=form.flag("leave_out"))
    if form.flag("person"):
        member = enrolments.member(session, course_id, form.id("person"))
    else:
        member = enrolments.find_member(session, course_id, form.line("id_or_address"))
    if not member:
        raise InputError("nobody on this roster has that id or address")
    return Decision(member.person_id)


def read_otherwise(visit: Visit, reading: dict[str, Any]) -> str:
    with visit.writing() as session:
        pending_imports.read_otherwise(_find(session, visit), reading)
    return "Read again, with your choices. Nothing is imported yet."


def changed_choices(form: Form, old: RosterChoices, shown: RosterReading) -> RosterChoices | None:
    """None if the form leaves the reading as it was shown."""
    encoding = form.raw("encoding") or shown.encoding
    posted = {field: parse_id(form.raw(field.replace(" ", "_"))) for field in FIELDS}
    columns = {field: place for field, place in posted.items() if place is not None}
    first_row_is_person = old.first_row_is_person
    if not shown.headings_recognised and form.flag("first_row"):
        first_row_is_person = form.raw("first_row") == "person"
    says_the_same = first_row_is_person in (old.first_row_is_person, shown.first_row_is_person)
    if columns == shown.columns and says_the_same:
        if encoding != shown.encoding:  # in which other headings may be recognised
            return RosterChoices(encoding, old.columns, old.first_row_is_person)
        # Where two headings were rivals, to keep the column that was shown is a choice too.
        if not (shown.problem and columns and old.columns is None):
            return None
    return RosterChoices(encoding, columns, first_row_is_person)
