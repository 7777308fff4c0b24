"""A student's page for an assignment: the statement, their attempts, and the feedback."""

import contextlib
import io
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy.orm import Session
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool

from grader import projects
from grader.archives import write_zip
from grader.courses import asking, submitting, unsent
from grader.courses.submitting import RefusedError, content_of
from grader.errors import ServiceError
from grader.exercises.exercise import Exercise
from grader.feedback.catalogue import word
from grader.grades import audit
from grader.grades.results import verdict_of
from grader.grades.scoring import Attempt, Standing, days_late, earned
from grader.grades.standings import max_score, standing_of, verdicts
from grader.grades.terms import Terms
from grader.grades.visibility import (
    shows_statement,
    skipped_cell_notes,
    visible_standing,
    visible_verdict,
)
from grader.judging.source import MAX_FILE_BYTES, file_of, text_of_file
from grader.judging.verdict import PYTHON_VERSION
from grader.language import Language
from grader.people.administrators import join_as_instructor
from grader.review import second_looks, unread
from grader.review.comments import comments_in
from grader.review.marks import marks_of
from grader.review.rubrics import criteria_of
from grader.store.database import now
from grader.store.models import HelpRequest, Submission, UnsentText
from grader.store.read_marks import mark_read
from grader.store.versions import exercise_of, listed_files
from grader.web import code_box, editor, listings, statements
from grader.web.access import Member, Visit
from grader.web.help_offers import help_offers
from grader.web.intake import take_in
from grader.web.pages import ASSIGNMENT
from grader.web.pages.exams import door_page, is_at_the_door
from grader.web.pages.sets import own_way, student_set
from grader.web.problems import status_of
from grader.web.rendering import download, page, redirect

router = APIRouter(prefix=ASSIGNMENT)

_WAIT_SECONDS = 20
_SAY_NOTHING_WAS_STORED = ("empty", "starter", "too_large")  # refusals whose own words do


def attempt_values(
    session: Session,
    visit: Visit,
    standing: Standing,
    shown: Attempt | None,
    language: Language = Language.EN,
    listed: Sequence[str] = (),
) -> dict[str, Any]:
    """What the templates of attempts and feedback need. What is held back never reaches them."""
    assignment = visit.assignment
    most = max_score(session, assignment.round_id)
    visible = visible_standing(assignment, standing, for_staff=visit.is_staff)
    comments = (
        {} if visible.held else comments_in(session, [(assignment, standing)], visit.is_staff)
    )
    standing, held = visible.standing, visible.held
    ids = [attempt.submission_id for attempt in standing.attempts]
    rows = [
        {
            "number": number,
            "id": attempt.submission_id,
            "file": attempt.filename,
            "received_at": attempt.received_at,
            "days_late": days_late(attempt, standing.terms),
            "status": attempt.status,
            "score": earned(attempt, standing.terms),
            "counts": attempt is standing.counted and attempt.score is not None,
            "kept": attempt.kept,
            "credits": attempt.credits,
            "comments": comments.get(attempt.submission_id, []),
            "error": attempt.error if visit.is_staff else None,
        }
        for number, attempt in enumerate(standing.attempts, 1)
    ]
    values = {
        "attempts": rows,
        "max_score": most,
        "full_marks": round(most + assignment.rubric_points, 6),
        "held": held,
        "standing": standing,
        "shown": None,
    }
    if not shown:
        return values | {"source": None, "offers": {}}
    position = ids.index(shown.submission_id)
    shown = standing.attempts[position]
    verdict = verdict_of(shown, verdicts(session, [shown]), most)
    verdict = verdict and visible_verdict(assignment, verdict, visit.is_staff)
    source = listings.source_of(content_of(session, shown.submission_id), listed)
    lines, placed = listings.whole_listing(source, language), defaultdict(list)
    for each in comments.get(shown.submission_id, []):
        placed[listings.position_of(lines, each.comment.file, each.comment.line)].append(each)
    return values | {
        "shown": rows[position],
        "verdict": verdict,
        "source": source,
        "offers": help_offers(session, visit, shown, verdict, source),
        "lines": lines,
        "placed": placed,  # the comments, by the position of their line, or under None
        "marks": listings.marked_lines(verdict),
    }


def review_values(
    session: Session, visit: Visit, person_id: int, standing: Standing
) -> dict[str, Any]:
    """Their rubric, marks and questions. Give the `standing` as the reader may see it."""
    assignment = visit.assignment
    is_marked = standing.marking and standing.marking.points is not None
    return {
        "rubric": criteria_of(session, assignment) if standing.marking else (),
        "marks_given": marks_of(session, assignment, person_id) if is_marked else {},
        "questions": second_looks.asked_by(session, assignment, person_id)
        if standing.attempts
        else (),
    }


def find_attempt(standing: Standing, submission_id: int) -> Attempt:
    if not (found := [each for each in standing.attempts if each.submission_id == submission_id]):
        raise HTTPException(404)
    return found[0]


def _obstacle(session: Session, visit: Visit, standing: Standing, moment: datetime) -> str | None:
    if not visit.assignment.round_id:
        return "not_built"
    if visit.is_staff:
        return None
    return submitting.obstacle(session, visit.assignment, visit.person_id, standing, moment)


def _exercise_to_show(
    session: Session, visit: Visit, terms: Terms, moment: datetime, obstacle: str | None
) -> Exercise | None:
    is_open = obstacle != "use_link" and shows_statement(visit.assignment, terms, moment)
    return exercise_of(session, visit.assignment.round_id) if visit.is_staff or is_open else None


def _seconds_until_change(terms: Terms, moment: datetime) -> float | None:
    """Until it opens, or work becomes late, or it closes. A deadline includes its whole minute."""
    changes = [at + timedelta(minutes=1) for at in (terms.due_at, terms.closes_at) if at]
    changes = [at.replace(second=0, microsecond=0) for at in changes]
    if terms.opens_at:
        changes.append(terms.opens_at)
    return min(((at - moment).total_seconds() for at in changes if at > moment), default=None)


def work_page(
    visit: Visit, submission_id: int | None = None, ran: HelpRequest | None = None
) -> Response:
    """`ran` is a run whose code and result it shows."""
    if is_at_the_door(visit):
        return door_page(visit)
    assignment = visit.assignment
    with visit.reading() as session:
        standing, moment = standing_of(session, assignment, visit.person_id), now(session)
        so_far = standing.attempts
        if submission_id is not None:
            so_far = so_far[: so_far.index(find_attempt(standing, submission_id)) + 1]
        shown = so_far[-1] if so_far else None
        obstacle = _obstacle(session, visit, standing, moment)
        if assignment.parent_id and obstacle == "not_open" and not so_far and not visit.error:
            raise HTTPException(404)  # the titles of an exam's questions tell what they are about
        exercise = _exercise_to_show(session, visit, standing.terms, moment, obstacle)
        listed = (
            exercise.manifest.submission if exercise else listed_files(session, assignment.round_id)
        )
        values = attempt_values(session, visit, standing, shown, visit.language, listed)
        values |= review_values(session, visit, visit.person_id, values["standing"])
        in_box = code_box.latest_code(session, so_far, listed)
        comments = {row["id"]: row["comments"] for row in values["attempts"]}
        new_comments = unread.unread_by_submission(session, visit.person_id, comments)
        way = own_way(session, visit) if exercise else None
        is_latest = len(so_far) == len(standing.attempts)
        saved = (
            unsent.unsent_of(session, assignment, visit.person_id)
            if visit.exam and is_latest
            else None
        )
        regraded, skipped_cells, on_examples = None, [], None
        if not values["held"]:
            regraded = audit.regrade_to_tell(
                session, assignment, visit.person_id, standing.attempts
            )
        elif shown:
            skipped_cells = skipped_cell_notes(verdicts(session, [shown]).get(shown.verdict_id))
            if visit.exam:
                on_examples = asking.examples_request(session, assignment, shown.submission_id)
    on_screen = new_comments.get(shown.submission_id, set()) if shown else set()
    is_queued = any(attempt.queued for attempt in standing.attempts)
    response = page(
        visit,
        "work",
        translated=True,
        exercise=exercise,
        way=way,
        statement=exercise and statements.statement_of(exercise, visit.language),
        data_files=exercise and exercise.data_names,
        text=text_of_file(ran.code)
        if ran and ran.code
        else _box_text(visit, saved, in_box, exercise),
        has_saved_text=bool(saved),
        on_examples=on_examples,
        examples_found=on_examples and asking.result_of(on_examples),
        ran=ran,
        ran_to=ran and asking.result_of(ran),
        text_from=in_box and in_box.attempt.submission_id,
        in_box=in_box,
        has_editor=editor.is_built(),
        python=PYTHON_VERSION,
        max_bytes=MAX_FILE_BYTES,
        obstacle=obstacle,
        may_get_attempt_back=obstacle == "no_attempts_left" and is_queued,
        now=moment,
        changes_in=None if visit.exam else _seconds_until_change(standing.terms, moment),
        regraded=regraded,
        skipped_cells=skipped_cells,
        with_unread=[id_ for id_, ids in new_comments.items() if ids - on_screen],
        **values,
    )
    # Of a refusal, and of a look at the deadline, the page's script shows no comments.
    if on_screen and not visit.error and not visit.query("terms_only"):
        response.background = BackgroundTask(_mark_read, visit, on_screen)
    return response


def _box_text(
    visit: Visit,
    saved: UnsentText | None,
    in_box: code_box.BoxCode | None,
    exercise: Exercise | None,
) -> str:
    if visit.error and "code" in visit.form.fields:
        return visit.form.raw("code")
    if saved:
        return saved.text
    if in_box:
        return in_box.text(visit.language)
    if not exercise:
        return ""
    headings, _ = projects.join(dict.fromkeys(exercise.manifest.submission, ""))
    return exercise.starter(visit.language) or headings


def _mark_read(visit: Visit, comment_ids: set[int]) -> None:
    """After the response, which must not wait for a writer. At worst they stay unread."""
    with contextlib.suppress(ServiceError), visit.writing() as session:
        mark_read(session, visit.person_id, comment_ids)


@router.get("")
def work(visit: Member) -> Response:
    if visit.assignment.is_set and not is_at_the_door(visit):
        return student_set(visit)
    return work_page(visit)


@router.get("/attempts/{submission}")
async def attempt(visit: Member) -> Response:
    submission_id = visit.path_id("submission")
    if visit.query("wait"):
        room = visit.service.waiting_room
        await room.until_judged(_WAIT_SECONDS, id=submission_id, person_id=visit.person_id)
    return await run_in_threadpool(work_page, visit, submission_id)


@router.get("/attempts/{submission}/file")
def attempt_file(visit: Member) -> Response:
    with visit.reading() as session:
        found = session.get(Submission, visit.path_id("submission"))
        if not found or found.assignment_id != visit.assignment.id:
            raise HTTPException(404)
        if found.person_id != visit.person_id and not visit.is_staff:
            raise HTTPException(404)
        return download(content_of(session, found.id), found.filename, "application/octet-stream")


@router.get("/data")
def data_files(visit: Member) -> Response:
    """One `file` of the exercise's data and modules, or else all. They open with the statement."""
    with visit.reading() as session:
        standing, moment = standing_of(session, visit.assignment, visit.person_id), now(session)
        obstacle = _obstacle(session, visit, standing, moment)
        exercise = _exercise_to_show(session, visit, standing.terms, moment, obstacle)
    data, name = exercise.handed_out if exercise else {}, visit.query("file")
    if name in data:
        return download(data[name], name.rpartition("/")[2], "application/octet-stream")
    if name or not exercise:
        raise HTTPException(404)
    write_zip(data.items(), packed := io.BytesIO())
    return download(packed.getvalue(), f"{visit.assignment.slug}-data.zip", "application/zip")


@router.post("")
async def hand_in(visit: Member) -> Response:
    file: tuple[str, bytes] | Response | None = visit.form.files.get("file")
    if file is None:
        file = await run_in_threadpool(_typed_file, visit)
    if isinstance(file, Response):
        return file
    (filename, content), others = file, visit.form.further_files.get("file", ())

    def store(session: Session, moment: datetime) -> submitting.Receipt:
        member = visit.member or join_as_instructor(session, visit.course.id, visit.who.person)
        receipt = submitting.hand_in(
            session, visit.assignment, member, filename, content, moment, others=others
        )
        if visit.exam and "file" not in visit.form.files:
            unsent.discard(session, visit.assignment, visit.person_id)
        if visit.exam and visit.assignment.owner.held:
            asking.run_examples_of(
                session, visit.assignment, visit.person_id, receipt.submission_id
            )
        return receipt

    try:
        receipt = await take_in(visit.request, visit.assignment.id, visit.person_id, store)
    except RefusedError as refusal:
        return await run_in_threadpool(_refused, visit, refusal)
    if visit.exam and not receipt.queued:  # its examples have yet to run
        visit.service.dispatcher.announce_soon()
    notice = word("page.repeated", visit.language) if receipt.repeated else ""
    return redirect(visit, visit.url("attempt", submission=receipt.submission_id), notice)


def _refused(visit: Visit, refusal: RefusedError) -> Response:
    visit.error = refusal.words(visit.language)
    if refusal.reason not in _SAY_NOTHING_WAS_STORED:
        visit.error += " " + word("page.not_stored", visit.language)
    response = work_page(visit)
    response.status_code = status_of(refusal)
    return response


def _typed_file(visit: Visit) -> tuple[str, bytes] | Response:
    """The box opens with an attempt's code. Left so, it is no new attempt."""
    text = visit.form.raw("code")
    with visit.reading() as session:
        attempts = standing_of(session, visit.assignment, visit.person_id).attempts
        in_box = code_box.latest_code(
            session, attempts, listed_files(session, visit.assignment.round_id)
        )
        if not in_box or not in_box.is_unchanged_in(text):
            return f"{visit.assignment.slug}.py", file_of(text)
        same = in_box.attempt
        if same is attempts[-1]:
            return same.filename, content_of(session, same.submission_id)
    notice = word("page.repeated_earlier", visit.language, number=attempts.index(same) + 1)
    return redirect(visit, visit.url("attempt", submission=same.submission_id), notice)
