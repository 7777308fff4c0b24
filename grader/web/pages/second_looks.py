"""A student asks for a second look, and staff answer from one list for the whole course."""

from fastapi import APIRouter, Response

from grader.courses.submitting import RefusedError, contents_of
from grader.errors import InputError
from grader.feedback.catalogue import word
from grader.grades.standings import standing_of
from grader.language import Language
from grader.review import comments, second_looks
from grader.store.versions import exercises_of
from grader.web import listings, paging
from grader.web.access import Member, Staff
from grader.web.comment_targets import comment_target
from grader.web.forms import MAX_ID
from grader.web.pages import ASSIGNMENT, COURSE
from grader.web.pages.work import find_attempt, work_page
from grader.web.rendering import page, redirect, returning_to

router = APIRouter()

_A_PAGE, _LINES_AROUND = 20, 3


@router.post(ASSIGNMENT + "/attempts/{submission}/second-look")
def ask_for_second_look(visit: Member) -> Response:
    form, submission_id = visit.form, visit.path_id("submission")
    try:
        with visit.writing() as session:
            find_attempt(standing_of(session, visit.assignment, visit.person_id), submission_id)
            text = form.text("question", second_looks.MAX_CHARS)
            place = form.raw("file"), form.whole("line", 0, MAX_ID)
            about = comment_target(session, visit.assignment, submission_id, *place)
            second_looks.ask(session, visit.assignment, visit.person_id, about, text)
    except InputError as error:
        refusal = error if isinstance(error, RefusedError) else RefusedError("unclear_question")
        visit.error = refusal.words(visit.language)
        response = work_page(visit, submission_id)
        response.status_code = 422
        return response
    notice = word("page.question_sent", visit.language)
    return redirect(visit, visit.url("attempt", submission=submission_id), notice)


@router.get(COURSE + "/questions")
def course_questions(visit: Staff) -> Response:
    with visit.reading() as session:
        every = second_looks.open_questions(session, visit.course.id, visit.people)
        listed = paging.page_of(visit, every, size=_A_PAGE)
        on_lines = [each for each in listed.items if each.question.line]
        contents = contents_of(session, (each.question.submission_id for each in on_lines))
        exercises = exercises_of(session, (each.assignment.round_id for each in on_lines))
    excerpts = {}
    for question, assignment, _ in on_lines:
        files = exercises[assignment.round_id].manifest.submission
        source = listings.source_of(contents[question.submission_id], files)
        rows = listings.whole_listing(source, Language.EN)
        if position := listings.position_of(rows, question.file, question.line):
            near = [row for row in rows if abs(row.position - position) <= _LINES_AROUND]
            excerpts[question.id] = near, {position}
    return page(visit, "questions", listed=listed, excerpts=excerpts)


@router.post(COURSE + "/questions")
@returning_to(course_questions)
def answer_question(visit: Staff) -> Response:
    text, id_ = visit.form.text("comment", comments.MAX_CHARS), visit.form.id("question")
    with visit.writing() as session:
        question = second_looks.find_question(session, visit.course.id, id_)
        visit.require_in_view(question.person_id)
        second_looks.answer(session, question, text, visit.person_id)
    return redirect(visit, visit.list_url("course_questions"), "Your answer is sent.")
