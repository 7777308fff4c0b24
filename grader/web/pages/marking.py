"""Marking by the rubric: the list of what is to do, and one student after another."""

import hashlib
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades.scoring import Standing
from grader.grades.standings import standings
from grader.people import enrolments
from grader.review import comments, marks, rubrics
from grader.review.marks import GivenMark
from grader.store.models import Criterion, Enrolment, Role
from grader.store.versions import listed_files
from grader.web import paging
from grader.web.access import Staff, Visit
from grader.web.comment_targets import comment_target
from grader.web.forms import MAX_ID, Form
from grader.web.pages import ASSIGNMENT
from grader.web.pages.work import attempt_values, find_attempt
from grader.web.rendering import page, redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT + "/marking")


class Paper(NamedTuple):
    person_id: int
    label: str  # their name, unless names are hidden
    standing: Standing
    marker_id: int | None


def _label(visit: Visit, member: Enrolment) -> str:
    if not visit.assignment.hides_names:
        return member.name
    code = hashlib.sha256(f"{visit.assignment.id} {member.person_id}".encode()).hexdigest()
    return f"Student {code[:5].upper()}"


def _papers(session: Session, visit: Visit) -> list[Paper]:
    """Of those who have submitted, by their labels, so that the order gives no name away."""
    found = standings(session, visit.assignment)
    markers = marks.markers_in(session, visit.assignment)
    papers = (
        Paper(m.person_id, _label(visit, m), found[m.person_id], markers.get(m.person_id))
        for m in enrolments.students(session, visit.course.id, visit.people)
    )
    return sorted((p for p in papers if p.standing.counted), key=lambda p: p.label.casefold())


def _own_pile(visit: Visit, papers: list[Paper], also: int | None = None) -> list[Paper]:
    """Whoever was given none has them all."""
    if not any(each.marker_id == visit.person_id for each in papers):
        return papers
    return [each for each in papers if each.marker_id == visit.person_id or each.person_id == also]


def _url_of(visit: Visit, paper: Paper) -> str:
    section = f"?section={visit.section.id}" if visit.section else ""
    return visit.url("mark_student", person=paper.person_id) + section


@router.get("")
def marking(visit: Staff) -> Response:
    with visit.reading() as session:
        criteria, papers = rubrics.criteria_of(session, visit.assignment), _papers(session, visit)
        staff = [
            m for m in enrolments.members(session, visit.course.id) if m.role is not Role.STUDENT
        ]
    to_do = [each for each in _own_pile(visit, papers) if each.standing.needs_marking]
    return page(
        visit,
        "marking",
        criteria=criteria,
        table=paging.page_of(visit, papers),
        waiting=sum(each.standing.needs_marking for each in papers),
        to_do=to_do,
        staff={each.person_id: each.name for each in staff},
        markers={each.marker_id for each in papers},
        url_of=lambda paper: _url_of(visit, paper),
    )


def _place_in_pile(session: Session, visit: Visit) -> tuple[list[Paper], int]:
    person_id = visit.path_id("person")
    pile = _own_pile(visit, _papers(session, visit), person_id)
    if not (places := [n for n, each in enumerate(pile) if each.person_id == person_id]):
        raise HTTPException(404)
    return pile, places[0]


@router.get("/{person}")
def mark_student(visit: Staff) -> Response:
    assignment = visit.assignment
    with visit.reading() as session:
        pile, place = _place_in_pile(session, visit)
        paper, listed = pile[place], listed_files(session, assignment.round_id)
        given = marks.marks_of(session, assignment, paper.person_id)
        author_id = None if visit.confined_to is None else visit.person_id
        return page(
            visit,
            "mark_student",
            paper=paper,
            place=place + 1,
            pile=pile,
            previous=_url_of(visit, pile[place - 1]),
            next=_url_of(visit, pile[(place + 1) % len(pile)]),
            criteria=rubrics.criteria_of(session, assignment),
            given=given,
            seen=marks.fingerprint(given),
            reusable=marks.reusable_comments(session, assignment, author_id),
            **attempt_values(session, visit, paper.standing, paper.standing.counted, listed=listed),
        )


def _given(form: Form, criterion: Criterion) -> GivenMark | None:
    try:
        points = form.number(f"points_{criterion.id}", 0, criterion.points)
    except InputError:
        raise InputError(
            f"{criterion.title} must be a number from 0 to {criterion.points:g}"
        ) from None
    note = form.line(f"note_{criterion.id}", marks.MAX_NOTE_CHARS, required=False)
    if points is None and note:
        raise InputError(f"give points for {criterion.title}, or take its note away")
    return None if points is None else GivenMark(points, note)


@router.post("/{person}")
@returning_to(mark_student)
def save_marks(visit: Staff) -> Response:
    """The marks and a comment, if there is one. Unless asked to stay, it goes on to the next."""
    form, assignment = visit.form, visit.assignment
    text = form.text("line_comment", comments.MAX_CHARS, required=False)
    with visit.writing() as session:
        pile, place = _place_in_pile(session, visit)
        paper = pile[place]
        submission_id = find_attempt(paper.standing, form.id("attempt")).submission_id
        shown = (
            c for c in rubrics.criteria_of(session, assignment) if f"points_{c.id}" in form.fields
        )
        given = {criterion.id: _given(form, criterion) for criterion in shown}
        marks.save_marks(
            session,
            assignment,
            paper.person_id,
            submission_id,
            given,
            form.raw("seen"),
            visit.person_id,
        )
        if text:
            place_in_code = form.raw("file"), form.whole("line", 0, MAX_ID)
            target = comment_target(session, assignment, submission_id, *place_in_code)
            comments.write_comment(
                session, assignment, visit.person_id, text, target, with_marks=True
            )
    if form.flag("stay"):
        return redirect(visit, _url_of(visit, paper), "Saved.")
    others = (each for each in pile[place + 1 :] + pile[:place] if each.standing.needs_marking)
    if following := next(others, None):
        return redirect(visit, _url_of(visit, following), f"{paper.label} is saved.")
    return redirect(visit, visit.list_url("marking"), f"{paper.label} is saved, and was your last.")


@router.post("/{person}/comments/delete")
@returning_to(mark_student)
def delete_marking_comment(visit: Staff) -> str:
    form = visit.form
    with visit.writing() as session:
        _place_in_pile(session, visit)
        about = form.id("comment_id"), visit.person_id, visit.role, form.raw("written_at")
        comments.delete_comment(session, visit.assignment, *about)
    return "The comment is deleted."
