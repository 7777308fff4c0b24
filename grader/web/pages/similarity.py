"""The pairs whose code is most alike, and two files side by side."""

from fastapi import APIRouter, HTTPException, Response

from grader.courses.submitting import content_of
from grader.language import Language
from grader.review import copies
from grader.store.models import Submission
from grader.store.versions import listed_files
from grader.web import listings, paging
from grader.web.access import Staff
from grader.web.pages import ASSIGNMENT
from grader.web.rendering import page, returning_to

router = APIRouter(prefix=ASSIGNMENT + "/similar")


@router.get("")
def similar_pairs(visit: Staff) -> Response:
    with visit.reading() as session:
        report = copies.report_of(session, visit.assignment)
        pairs = copies.pairs_in(session, visit.assignment, visit.confined_to)
    if (chosen := visit.people) is not None:  # a copy may well come from another section
        pairs = [each for each in pairs if {each.one.person_id, each.other.person_id} & chosen]
    table = paging.page_of(visit, pairs)
    return page(visit, "similar", report=report, table=table, no_proof=copies.NO_PROOF)


@router.post("")
@returning_to(similar_pairs)
def compare_files(visit: Staff) -> str:
    with visit.writing() as session:
        copies.ask_for_report(session, visit.assignment)
    return ""


@router.get("/{pair}")
def similar_pair(visit: Staff) -> Response:
    pair_id, sides = visit.path_id("pair"), []
    with visit.reading() as session:
        pairs = copies.pairs_in(session, visit.assignment, visit.confined_to)
        if not (found := next((each for each in pairs if each.pair.id == pair_id), None)):
            raise HTTPException(404)
        (pair, *members), listed = found, listed_files(session, visit.assignment.round_id)
        for member, id_, shared in zip(
            members, (pair.one_id, pair.other_id), pair.lines, strict=True
        ):
            source = listings.source_of(content_of(session, id_), listed)
            rows = listings.whole_listing(source, Language.EN)
            sides.append((member, session.get_one(Submission, id_), rows, set(shared)))
    return page(visit, "similar_pair", pair=pair, sides=sides, no_proof=copies.NO_PROOF)
