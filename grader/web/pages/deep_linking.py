"""Where an instructor, coming from their platform, picks the exercise for a link."""

from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.built_ins import is_built_in
from grader.courses import proofs, uploads
from grader.courses.assignments import assignment_in, owners_in
from grader.errors import InputError
from grader.exercises.packing import unpack
from grader.grades import audit
from grader.grades.totals import grades
from grader.lti import deep_linking, joining, links
from grader.lti.deep_linking import Ticket
from grader.lti.keys import Keyring
from grader.store.locks import lock_roster
from grader.store.models import Context, Platform
from grader.store.versions import exercise_of
from grader.web.access import Instructor, Visit
from grader.web.pages import COURSE
from grader.web.pages.assignment_setup import catalogue, chosen_exercise
from grader.web.rendering import page, redirect, returning_to

router = APIRouter(prefix=f"/lti{COURSE}/choose")


def _token(visit: Visit) -> str:
    return visit.query("ticket") or visit.form.raw("ticket")


def _ticket(visit: Visit) -> Ticket:
    return Ticket.read(Keyring(visit.service.database), _token(visit), visit.course.id)


def _context(session: Session, ticket: Ticket) -> Context:
    if not (context := session.get(Context, ticket.context_id)):
        raise HTTPException(404)
    return context


@router.get("")
def choose(visit: Instructor) -> Response:
    ticket = _ticket(visit)
    with visit.reading() as session:
        own = {a.slug: a.title for a in owners_in(session, visit.course.id) if a.is_ready}
        deleted = links.was_deleted(session, _context(session, ticket), ticket.link, ticket.choice)
        can_join = joining.can_join_another(session, visit.course.id)
    return page(
        visit,
        "lti/choose",
        ticket=ticket,
        token=_token(visit),
        own=own,
        deleted=deleted,
        can_join=can_join,
        catalogue=catalogue(),
    )


@router.post("")
@returning_to(choose)
def make_choice(visit: Instructor) -> Response:
    ticket = _ticket(visit)
    with visit.writing() as session:
        lock_roster(session, visit.course.id)
        context = _context(session, ticket)
        if slug := visit.form.line("existing", required=False):
            if not (assignment := assignment_in(session, visit.course.id, slug)):
                raise InputError("this course has no such assignment")
            links.publish_for_link(session, assignment)
        else:
            exercise, archive = chosen_exercise(visit)
            title = visit.form.line("title", required=False)
            assignment = links.create(
                session, visit.course.id, title, exercise, archive, visit.person_id
            )
        audit.record(session, assignment, visit.person_id, "Chosen for a link on the platform")
        if not ticket.linking:
            links.bind(session, context, ticket.link, ticket.choice, ticket.column_url, assignment)
            tab = "class_overview" if assignment.is_set else "exercise"
            return redirect(visit, visit.url(tab, assignment=assignment.slug))
    chosen = visit.url("answer_platform", assignment=assignment.slug)
    return redirect(visit, f"{chosen}?{urlencode({'ticket': _token(visit)})}")


@router.get("/{assignment}")
def answer_platform(visit: Instructor) -> Response:
    """Goes back to the platform at once, unless the exercise's check has something to say."""
    ticket, assignment = _ticket(visit), visit.assignment
    if not (ticket.linking and assignment.by_link):
        raise HTTPException(404)
    with visit.reading() as session:
        context = _context(session, ticket)
        platform = session.get_one(Platform, context.platform_id)
        check = uploads.latest_check(session, assignment)
        exercise = exercise_of(session, assignment.round_id)
        is_ready, full_marks = assignment.is_ready, grades(session, assignment, ()).full_marks
        if not is_ready:
            if not check:
                raise HTTPException(404)
            exercise, _ = unpack(check.archive)
    keyring, url = Keyring(visit.service.database), visit.service.url + visit.url("launch")
    return page(
        visit,
        "lti/answer",
        answer=deep_linking.answer(
            keyring, platform, context, ticket.linking, assignment, exercise, url, full_marks
        ),
        target=ticket.linking.deep_link_return_url,
        token=_token(visit),
        is_ready=is_ready,
        goes_at_once=is_ready or bool(exercise and is_built_in(exercise.version)),
        check=check,
        outcome=proofs.outcome_of(check) if check else None,
        findings=findings.from_data(check.findings) if check else [],
    )
