"""The class by the edit that would mend each function, and points for a whole group."""

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades.results import Result
from grader.review import near_misses
from grader.review.near_misses import NearMiss
from grader.store.locks import locked
from grader.store.models import Award
from grader.text import count
from grader.web import listings, paging
from grader.web.access import Staff, Visit
from grader.web.pages import ASSIGNMENT
from grader.web.pages.class_review import class_in_view
from grader.web.rendering import page, redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT + "/near-misses")

_GROUPS_A_PAGE = 20


def _in_view(session: Session, visit: Visit, name: str) -> dict[str, list[Award]]:
    found = near_misses.awards_for(session, visit.assignment, name)
    return near_misses.batches(
        [a for a in found if visit.people is None or a.person_id in visit.people]
    )


def _failing(results: list[Result], functions: list[str]) -> dict[str, int]:
    return {name: len(list(near_misses.failing(results, name))) for name in functions}


def _diff(miss: NearMiss) -> list[listings.DiffLine]:
    return list(listings.compare(miss.code, miss.where.mended) or ())


@router.get("")
def near_miss_groups(visit: Staff) -> Response:
    with visit.reading() as session:
        results, functions = class_in_view(session, visit)
        failing = _failing(results, functions)
        chosen = visit.query("function") or visit.form.raw("function")
        chosen = chosen if chosen in failing else max(failing, key=lambda n: failing[n], default="")
        search = near_misses.near_misses(session, visit.assignment, results, chosen)
        batches = _in_view(session, visit, chosen)
    return page(
        visit,
        "near_misses",
        failing=failing,
        chosen=chosen,
        search=search,
        listed=paging.page_of(visit, search.groups, size=_GROUPS_A_PAGE),
        batches=batches,
        awarded={each.submission_id: each for own in batches.values() for each in own},
        diff_of=_diff,
    )


def _back(visit: Visit, notice: str) -> Response:
    return redirect(
        visit, visit.list_url("near_miss_groups", function=visit.form.line("function")), notice
    )


@router.post("/search")
@returning_to(near_miss_groups)
def look_for_near_misses(visit: Staff) -> Response:
    name = visit.form.line("function")
    with visit.writing() as session:
        results, _ = class_in_view(session, visit)
        near_misses.look_for(session, visit.assignment, results, name, visit.person_id)
    visit.service.dispatcher.announce_soon()
    return _back(visit, "")


@router.post("/award")
@returning_to(near_miss_groups)
def award_group(visit: Staff) -> Response:
    """To the attempts that the page showed, and to none that has joined the group since."""
    form, name = visit.form, visit.form.line("function")
    reason, seen = form.line("reason", 500), form.raw("submissions").split()
    if not (percent := form.number("percentage", 0, 100)):
        raise InputError("give a percentage above 0")
    with visit.writing() as session:
        visit.assignment = locked(session, visit.assignment)
        results, _ = class_in_view(session, visit)
        groups = near_misses.near_misses(session, visit.assignment, results, name).groups
        members = [m for g in groups if g.key == form.raw("group") for m in g.members]
        if not (members := [each for each in members if str(each.submission_id) in {*seen}]):
            raise InputError("nothing was awarded, because this group has changed: look again")
        near_misses.award(
            session, visit.assignment, members, percent / 100, reason, visit.person_id
        )
    return _back(visit, f"Awarded {percent:g}% of {name} to {count(len(members), 'student')}.")


@router.post("/take-back")
@returning_to(near_miss_groups)
def take_award_back(visit: Staff) -> Response:
    name = visit.form.line("function")
    with visit.writing() as session:
        if not (awards := _in_view(session, visit, name).get(visit.form.raw("given_at"))):
            raise InputError("this award has been taken back or replaced already")
        near_misses.take_back(session, visit.assignment, awards, visit.person_id)
    return _back(visit, f"Taken back from {count(len(awards), 'student')}.")
