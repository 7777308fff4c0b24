"""An assignment's traffic with a platform: its archives, its gradebook's files, and scores sent."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping

from fastapi import APIRouter, HTTPException, Response

from grader.courses import importing
from grader.courses.assignments import has_grades
from grader.errors import InputError
from grader.exchange import gradebooks
from grader.exchange.class_archives import ClassArchive, read_archive
from grader.exchange.filling import fill, fill_and_mend_roster
from grader.exchange.gradebooks import Export, Gradebook
from grader.exchange.refiling import Refiler, by_roster
from grader.grades import audit
from grader.lti import outbox
from grader.people import pending_imports
from grader.people.matching import Decision
from grader.store.models import PendingImport, Role
from grader.store.versions import exercise_of
from grader.text import ENCODINGS, count, one_line
from grader.web import import_previews, paging
from grader.web.access import Importer, Instructor, Staff, Visit, WholeClassStaff
from grader.web.pages import ASSIGNMENT
from grader.web.rendering import download, download_name, page, redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT + "/gradebook")


def _gradebook(visit: Visit, **outcome: object) -> Response:
    with visit.reading() as session:
        linked = visit.assignment.by_link
        cells = outbox.cells(session, visit.assignment, visit.people) if linked else []
        has_work = has_grades(session, visit.assignment)
    states = Counter(cell.state for cell in cells)
    values = {"linked": linked, "cells": paging.page_of(visit, cells), "states": states}
    values["encodings"] = {"": "Unicode or Windows Western"} | ENCODINGS
    return page(visit, "gradebook", False, has_work=has_work, **values, **outcome)


@router.get("")
def gradebook(visit: Staff) -> Response:
    return _gradebook(visit)


@router.post("/resend")
@returning_to(gradebook)
def resend(visit: Staff) -> str:
    person_id = visit.form.id("person") if visit.form.flag("person") else None
    if person_id:
        visit.require_in_view(person_id)
    with visit.writing() as session:
        if number := outbox.resend(session, visit.assignment, person_id):
            what = f"Sent to the platform again: {count(number, 'score')}"
            audit.record(session, visit.assignment, visit.person_id, what, person_id)
    return f"Sending {count(number, 'score')} again."


def _read_archive(
    visit: Visit, data: bytes, encoding: str = "", refile: Refiler | None = None
) -> ClassArchive:
    with visit.reading() as session:
        if not (exercise := exercise_of(session, visit.assignment.round_id)):
            raise InputError("this assignment has no exercise yet")
    refile = refile or by_roster(visit.service.database, visit.assignment)
    try:
        return read_archive(data, exercise, visit.assignment.id, None, encoding, refile)
    except InputError as error:
        raise InputError(f"nothing was imported: {error}") from None


def _as_shown(visit: Visit, pending: PendingImport, data: bytes) -> ClassArchive:
    """Decisions go by row, so a roster that changes meanwhile must not sort the files anew."""
    refiled = pending.reading.get("refiled", {})
    return _read_archive(visit, data, pending.reading.get("encoding", ""), lambda _: refiled)


def _import(visit: Visit, archive: ClassArchive, decisions: Mapping[int, Decision]) -> Response:
    done = importing.import_archive(
        visit.service.database, visit.assignment, archive.bundles, visit.person_id, decisions
    )
    visit.service.dispatcher.announce_soon()
    heading = f"Stored {count(done.new, 'submission')}"
    if again := len(done.stored) - done.new:
        heading += f"; {again:,} were here already"
    return _gradebook(visit, heading=heading, report=list(archive.report(done)))


@router.post("/archive")
@returning_to(gradebook)
def import_archive(visit: Importer) -> Response:
    """At once, for programs. The page's own form asks for a preview."""
    archive = _read_archive(visit, visit.form.file("archive"), visit.form.raw("encoding"))
    return _import(visit, archive, {})


@router.post("/archive/preview")
@returning_to(gradebook)
def upload_archive(visit: Importer) -> Response:
    archive = _read_archive(visit, visit.form.file("archive"))  # what cannot be read is not kept
    import_id = import_previews.keep(visit, "archive", {"refiled": archive.refiled})
    return redirect(visit, visit.url("archive_preview", pending=import_id))


@router.get("/archive/{pending}")
@returning_to(gradebook)
def archive_preview(visit: Instructor) -> Response:
    pending, data = import_previews.waiting(visit)
    archive = _as_shown(visit, pending, data)
    decisions = pending_imports.decisions_of(pending)
    with visit.reading() as session:
        matches = importing.preview(session, visit.assignment, archive.bundles, decisions)
    rows = import_previews.rows(visit, archive.bundles, matches, decisions)
    values = {"pending": pending, "archive": archive, "rows": rows, "encodings": ENCODINGS}
    return page(visit, "archive_preview", False, **values)


@router.post("/archive/{pending}/row")
@returning_to(archive_preview)
def decide_archive_row(visit: Instructor) -> Response:
    return import_previews.decide(visit, "archive_preview")


@router.post("/archive/{pending}/confirm", response_model=None)
@returning_to(archive_preview)
def confirm_archive(visit: Instructor) -> str | Response:
    """Only what was shown is imported: after another choice, the new reading is shown first."""
    pending, data = import_previews.waiting(visit)
    archive = _as_shown(visit, pending, data)
    if (encoding := visit.form.raw("encoding") or archive.encoding) != archive.encoding:
        refiled = _read_archive(visit, data, encoding).refiled
        return import_previews.read_otherwise(visit, {"encoding": encoding, "refiled": refiled})
    if visit.form.flag("read_again"):
        return import_previews.READ_AS_BEFORE
    response = _import(visit, archive, pending_imports.decisions_of(pending))
    pending_imports.discard(visit.service.database, pending.id)
    return response


@router.post("/archive/{pending}/cancel")
@returning_to(gradebook)
def cancel_archive(visit: Instructor) -> str:
    return import_previews.cancel(visit)


def _offer(visit: Visit, made: Export, name: str) -> Response:
    """The file is in the page, below what its reader must know of it."""
    heading = "Not every score is in it" if made.left_out else "Your file is ready"
    file = {"name": name, "base64": b64encode(made.content).decode()}
    return _gradebook(visit, heading=heading, report=made.remarks, file=file)


@router.get("/export")
@returning_to(gradebook)
def export_scores(visit: Staff) -> Response:
    if (name := visit.query("format") or "csv") not in list(Gradebook):
        raise HTTPException(404)
    with visit.reading() as session:
        made = gradebooks.export(session, visit.assignment, Gradebook(name), visit.people)
    name = download_name(visit, gradebooks.file_ending(Gradebook(name)))
    if made.left_out:
        return _offer(visit, made, name)
    return download(made.content, name, "application/octet-stream")


@router.post("/fill")
@returning_to(gradebook)
def fill_sheet(visit: WholeClassStaff) -> Response:
    sheet, column = visit.form.file("sheet"), visit.form.line("column", 300, required=False)
    encoding = visit.form.raw("encoding")
    if visit.role is Role.INSTRUCTOR:
        made = fill_and_mend_roster(
            visit.service.database, visit.assignment, sheet, None, column, visit.person_id, encoding
        )
    else:  # an assistant may not change the roster
        with visit.reading() as session:
            made = fill(session, visit.assignment, sheet, None, column, encoding)
    return _offer(visit, made, made.name_for(one_line(visit.form.files["sheet"][0], 200)))
