"""The help that a page offers for each failing function of an attempt, and what came of it."""

from typing import NamedTuple

from sqlalchemy.orm import Session

from grader.courses import asking
from grader.diagnosis.results import Help
from grader.diagnosis.watching import can_be_watched
from grader.grades.scoring import Attempt
from grader.grades.visibility import gives_everything
from grader.judging.source import SourceCode
from grader.judging.verdict import Verdict
from grader.store.models import HelpRequest
from grader.web import listings
from grader.web.access import Visit


class Offer(NamedTuple):
    action: str
    has_where: bool
    asked: HelpRequest | None = None  # *where*, by this reader or, for staff, by anyone
    found: Help | None = None
    diff: list[listings.DiffLine] | None = None  # for staff
    student_asked: HelpRequest | None = None  # for staff


def help_offers(
    session: Session,
    visit: Visit,
    attempt: Attempt,
    verdict: Verdict | None,
    source: SourceCode | None,
) -> dict[str, Offer]:
    failing = [each.name for each in verdict.functions if can_be_watched(each)] if verdict else []
    if not failing or not source or not gives_everything(visit.assignment, visit.is_staff):
        return {}
    requests = asking.where_requests(session, visit.assignment, attempt.submission_id)
    action, offers = visit.url("ask_for_help", submission=attempt.submission_id), {}
    student_id = visit.path_id("person") if "person" in visit.request.path_params else None
    for name in failing:
        own = [
            r
            for r in requests
            if r.function == name and (visit.is_staff or r.person_id == visit.person_id)
        ]
        found = asking.result_of(own[-1], with_mended=visit.is_staff) if own else None
        mended = found and found.where and found.where.mended
        offers[name] = Offer(
            action,
            has_where=not source.files,
            asked=own[-1] if own else None,
            found=found,
            diff=list(listings.compare(source.text, mended) or ()) if mended else None,
            student_asked=next((each for each in own if each.person_id == student_id), None),
        )
    return offers
