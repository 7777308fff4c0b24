"""The two halves of joining a platform's course with one that exists: the code, and its use."""

from fastapi import APIRouter, Response

from grader.errors import InputError
from grader.grades import audit
from grader.lti import joining
from grader.lti.keys import Keyring
from grader.web.access import Instructor
from grader.web.new_secrets import NewSecret, redirect_with_secret
from grader.web.pages import COURSE
from grader.web.pages.courses import course_settings
from grader.web.rendering import page, returning_to

router = APIRouter(prefix=COURSE + "/platform")


@router.post("/code")
@returning_to(course_settings)
def make_joining_code(visit: Instructor) -> Response:
    code = joining.code_for(Keyring(visit.service.database), visit.course)
    with visit.writing() as session:
        if joining.context_of(session, visit.course.id):
            raise InputError("this course belongs to a course on a platform already")
        audit.record(session, visit.course, visit.person_id, "Code for a platform made")
    shown = NewSecret("The code for your platform, which works once, within a day", code)
    return redirect_with_secret(visit, visit.url("course_settings"), shown)


@router.post("/join")
@returning_to(course_settings)
def join_course(visit: Instructor) -> Response:
    code, keyring = visit.form.text("joining_code", 4000), Keyring(visit.service.database)
    with visit.writing() as session:
        joined = joining.join(session, keyring, visit.course, code)
    del visit.course, visit.who  # both have gone, until the next launch
    return page(visit, "lti/joined", joined=joined)
