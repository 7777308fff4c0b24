"""Regrading an assignment, and retrying its grader errors."""

from fastapi import APIRouter, Response

from grader.courses import adjusting, uploads
from grader.courses.queueing import failed_in
from grader.jobs.abilities import awaited_packages
from grader.regrading import lifecycle
from grader.regrading.preview import preview
from grader.review.amendments import amendments_of
from grader.store.models import RegradeState
from grader.store.versions import exercise_of
from grader.text import count
from grader.web import paging
from grader.web.access import Instructor, Staff
from grader.web.pages import ASSIGNMENT
from grader.web.rendering import page, redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT)


@router.get("/regrades")
def regrades(visit: Staff) -> Response:
    assignment = visit.assignment
    with visit.reading() as session:
        exercise, check = (
            exercise_of(session, assignment.round_id),
            uploads.latest_check(session, assignment),
        )
        version = check.exercise_hash if check else None
        listed = lifecycle.regrades_of(session, assignment)
        applied = (its for each, its in listed if each.state is RegradeState.APPLIED)
        unused = exercise and version not in (None, exercise.version, *applied)
        return page(
            visit,
            "regrades",
            exercise=exercise,
            upload=check if unused else None,
            warning=version and uploads.doubt_about(session, assignment, version),
            regrades=listed,
            amendments=amendments_of(session, assignment),
            errors=paging.page_of(
                visit, failed_in(session, assignment, assignment.round_id, visit.people)
            ),
        )


@router.post("/regrades")
@returning_to(regrades)
def start_regrade(visit: Instructor) -> Response:
    with visit.writing() as session:
        check_id = visit.form.id("check") if visit.form.flag("check") else None
        version = uploads.version_of(session, visit.assignment, check_id) if check_id else None
        started = lifecycle.start(
            session, visit.assignment, version, visit.person_id, with_jobs=False
        )
    lifecycle.open_jobs(visit.service.database, started)
    visit.service.dispatcher.announce_soon()
    return redirect(visit, visit.url("regrade", regrade=started.id))


@router.post("/retry")
@returning_to(regrades)
def retry(visit: Staff) -> str:
    with visit.writing() as session:
        number = adjusting.retry(session, visit.assignment, visit.person_id)
    visit.service.dispatcher.announce_soon()
    return f"Trying {count(number, 'file')} again."


@router.get("/regrades/{regrade}")
def regrade(visit: Staff) -> Response:
    with visit.reading() as session:
        found = lifecycle.find(session, visit.path_id("regrade"), visit.assignment)
        seen = preview(session, found, visit.confined_to)
        unscored, awaited = 0, awaited_packages(session, visit.assignment.id)
        if seen.regrade.state is RegradeState.UNDONE:
            unscored = len(failed_in(session, visit.assignment, visit.assignment.round_id))
    statuses = sorted({status for pair in seen.statuses for status in pair})
    listed = seen.changes + seen.shielded
    if visit.people is not None:  # only the table: what is applied is applied to all
        listed = [each for each in listed if each.member.person_id in visit.people]
    changes = paging.page_of(visit, listed)
    values = {"statuses": statuses, "unscored": unscored, "awaited_packages": awaited}
    return page(visit, "regrade", False, seen=seen, changes=changes, **values)


@router.post("/regrades/{regrade}")
@returning_to(regrade)
def decide_regrade(visit: Instructor) -> str:
    lifecycle.prepare(visit.service.database, visit.path_id("regrade"), visit.assignment)
    with visit.writing() as session:
        found = lifecycle.find(session, visit.path_id("regrade"), visit.assignment)
        match visit.form.raw("decision"):
            case "apply":
                lifecycle.apply(session, found, visit.form.flag("never_lower"), visit.person_id)
            case "undo":
                lifecycle.undo(session, found, visit.person_id)
            case "cancel":
                lifecycle.cancel(session, found, visit.person_id)
    visit.service.dispatcher.announce_soon()
    return ""
