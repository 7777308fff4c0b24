"""Who may see a page. Every page takes one of the guards at the end as its only argument.

A guard finds the course and the assignment in the path. What lies outside the visitor's courses
does not exist for them (404); what lies above their role there is forbidden (403). For an assistant
who is confined to their sections, the other students do not exist either.
"""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import Depends, HTTPException, Request, Response
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from grader.courses.assignments import assignment_in, find_course
from grader.language import Language
from grader.people import credentials, enrolments, sections
from grader.people.credentials import SignedIn
from grader.projects import MAX_FILES, NamedFile
from grader.store.models import Assignment, Course, Enrolment, Role, Section, Submission
from grader.web.exam_door import ExamVisit, OtherExamError, admit_student
from grader.web.forms import Form, parse_id
from grader.web.service import service_of

SESSION_COOKIE = "grader_session"
LAUNCH_COOKIE = "grader_launch"  # a session's secret too, but one that a platform's frame sends
LANGUAGE_COOKIE = "grader_language"
_MAX_FIELD_BYTES = 9 * 2**20
# Every other page of an assignment is about one exercise.
_PAGES_OF_A_SET = {
    *("work", "class_overview", "assignment_csv", "answer_platform"),
    *("settings", "save_settings", "delete_assignment"),
    *("gradebook", "resend", "export_scores", "fill_sheet"),
    *(
        "start_exam",
        "finish_exam",
        "exam_clock",
        "exam_room",
        "add_time",
        "save_section_dates",
        "student",
    ),
}


def secret_of(request: Request) -> str:
    return request.cookies.get(LAUNCH_COOKIE) or request.cookies.get(SESSION_COOKIE, "")


def csrf_proof(secret: str) -> str:
    """Derived from the session's secret, so that the server needs no key of its own."""
    return hashlib.sha256(f"csrf {secret}".encode(errors="replace")).hexdigest()


def set_cookie(
    request: Request, response: Response, name: str, value: str, seconds: int, framed: bool = False
) -> None:
    """A cookie for a frame is partitioned: it exists under that platform's site, and no other."""
    if framed or LAUNCH_COOKIE in request.cookies:
        reach = "Secure; SameSite=None; Partitioned"
    else:
        reach = "SameSite=Lax"
    response.headers.append(
        "Set-Cookie", f"{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; {reach}"
    )


class Visit:
    """One request. Its guard sets those of the first attributes that the path calls for."""

    who: SignedIn
    course: Course
    assignment: Assignment
    role: Role

    def __init__(self, request: Request) -> None:
        self.request = request
        self.service = service_of(request)
        self.reading = self.service.database.reading
        self.writing = self.service.database.writing
        self.secret = secret_of(request)
        self.member: Enrolment | None = None  # an administrator may have none
        self.exam: ExamVisit | None = None  # for a student
        self.exam_url = ""  # of another exam, which keeps them from this page
        self.sections: Sequence[Section] = ()  # for staff: those that they may choose among
        self.section: Section | None = None  # to which they have narrowed the lists
        self.confined_to: set[int] | None = None  # the only people whom they may see
        self.people: set[int] | None = None  # whom lists and downloads hold. None is everybody.
        self.form = Form({}, {})
        self.error = ""
        self.language = _preferred(request)

    @property
    def person_id(self) -> int:
        return self.who.person.id

    @property
    def is_staff(self) -> bool:
        return self.role is not Role.STUDENT

    @property
    def may_extend(self) -> bool:
        is_allowed = self.role is Role.ASSISTANT and self.member and self.member.may_extend
        return self.role is Role.INSTRUCTOR or bool(is_allowed)

    def require_in_view(self, person_id: int | None) -> None:
        if self.confined_to is not None and person_id not in self.confined_to:
            raise HTTPException(404)

    @property
    def csrf(self) -> str:
        """It names whom the page is for, so that a refusal can tell its cause."""
        return f"{self.person_id}_{self._proof}" if hasattr(self, "who") else self._proof

    @property
    def _proof(self) -> str:
        return csrf_proof(self.secret)

    @property
    def has_form_of_this_session(self) -> bool:
        proof = self.form.raw("csrf").rpartition("_")[2]
        return secrets.compare_digest(proof.encode(errors="replace"), self._proof.encode())

    @property
    def has_form_of_another(self) -> bool:
        """Whether the form comes from a tab that was opened before this person signed in."""
        owner, separator, _ = self.form.raw("csrf").partition("_")
        return bool(separator) and owner != str(self.person_id)

    def path_id(self, name: str) -> int:
        if (value := parse_id(self.request.path_params[name])) is None:
            raise HTTPException(404)
        return value

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def url(self, page: str, /, **parameters: object) -> str:
        """A page's path, in this course and assignment unless told otherwise."""
        known = {
            "course": getattr(self, "course", None),
            "assignment": getattr(self, "assignment", None),
        }
        given = self.request.path_params | {k: v.slug for k, v in known.items() if v} | parameters
        template: str = self.request.app.state.paths[page]
        return template.format(**{name: quote(str(value), "") for name, value in given.items()})

    def list_url(self, page: str, /, **query: object) -> str:
        """`url`, with a query that keeps the chosen section."""
        query |= {"section": self.section.id} if self.section else {}
        return self.url(page) + (f"?{urlencode(query)}" if query else "")


def _preferred(request: Request, first_wish: str = "") -> Language:
    accepted = request.headers.get("accept-language", "").split(",")
    wishes = [first_wish, request.cookies.get(LANGUAGE_COOKIE, ""), *accepted]
    codes = (wish.strip()[:2].lower() for wish in wishes)
    return next((Language(code) for code in codes if code in list(Language)), Language.EN)


@dataclass(frozen=True)
class Guard:
    role: Role | None = None
    admin: bool = False
    public: bool = False
    foreign: bool = False  # another site posts to it, and what it posts is signed
    large: bool = False  # its form is read only once its sender is known
    extends: bool = False  # among assistants, only those who may give extra time
    whole_class: bool = False  # not for an assistant who is confined

    async def __call__(self, request: Request) -> Visit:
        visit = request.state.visit = Visit(request)
        if self.large:
            await run_in_threadpool(self._admit, visit)
        if request.method == "POST":  # first, so that a refusal can give back what was typed
            visit.form = await _read_form(request)
        await run_in_threadpool(self._admit, visit)
        if request.method == "POST" and not self.foreign:
            foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
            if foreign or not (self.public or visit.has_form_of_this_session):
                raise HTTPException(403, "stale_form")
        return visit

    def _admit(self, visit: Visit) -> None:
        with visit.reading() as session:
            if visit.secret and (who := credentials.signed_in(session, visit.secret)):
                visit.who = who
                visit.language = Language(who.person.language or visit.language)
            elif not self.public:
                raise HTTPException(401)
            # Before the roles, since what this person may not open tells the other nothing.
            if not self.public and visit.has_form_of_another:
                visit.language = _preferred(visit.request, visit.form.raw("page_language"))
                raise HTTPException(403, "someone_else")
            if self.admin and not visit.who.is_admin:
                raise HTTPException(403)
            if self.role:
                _enter_course(session, visit, self.role)
            if self.extends and not visit.may_extend:
                raise HTTPException(403)
            if self.whole_class and visit.confined_to is not None:
                raise HTTPException(403, "confined")


def _enter_course(session: Session, visit: Visit, needed: Role) -> None:
    path = visit.request.path_params
    if not (course := find_course(session, path["course"])):
        raise HTTPException(404)
    member = enrolments.member(session, course.id, visit.person_id)
    visit.member = member if member and visit.who.reaches(member) else None
    if visit.who.is_admin:
        visit.role = Role.INSTRUCTOR
    elif visit.member:
        visit.role = visit.member.role
    else:
        raise HTTPException(404)
    visit.course = course
    if not visit.role.includes(needed):
        raise HTTPException(403)
    if visit.is_staff:
        _narrow(session, visit)
    if "assignment" in path:
        route = visit.request.scope["route"].name
        assignment = assignment_in(session, course.id, path["assignment"])
        if not assignment or not (assignment.is_published or visit.is_staff):
            raise HTTPException(404)
        if assignment.is_set and route not in _PAGES_OF_A_SET:
            raise HTTPException(404)
        visit.assignment = assignment
        if not visit.is_staff:
            try:
                visit.exam = admit_student(
                    session, assignment, visit.person_id, visit.secret, route
                )
            except OtherExamError as refusal:
                visit.exam_url = visit.url(
                    "work", course=refusal.exam.course.slug, assignment=refusal.exam.slug
                )
                raise


def _narrow(session: Session, visit: Visit) -> None:
    """To the assistant's own sections, and then to the one that the address names."""
    path, member = visit.request.path_params, visit.member
    if member and visit.role is Role.ASSISTANT and member.is_confined:
        visit.sections = sections.sections_of(session, visit.course.id, member.person_id)
        visit.people = visit.confined_to = sections.people_beside(session, member)
        if "person" in path:
            visit.require_in_view(visit.path_id("person"))
        if "submission" in path:
            found = session.get(Submission, visit.path_id("submission"))
            visit.require_in_view(found.person_id if found else None)
    else:
        visit.sections = sections.sections_of(session, visit.course.id)
    if wanted := visit.query("section"):
        visit.section = next((each for each in visit.sections if str(each.id) == wanted), None)
        if not visit.section:
            raise HTTPException(404)
        visit.people = sections.people_in(session, visit.section.id)


async def _read_form(request: Request) -> Form:
    fields, files = {}, defaultdict[str, list[NamedFile]](list)
    reading = request.form(max_files=MAX_FILES, max_fields=100, max_part_size=_MAX_FIELD_BYTES)
    async with reading as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                fields[name] = value
            elif value.filename:
                files[name].append((value.filename, await value.read()))
    first = {name: own[0] for name, own in files.items()}
    return Form(fields, first, {name: own[1:] for name, own in files.items()})


Anyone = Annotated[Visit, Depends(Guard(public=True))]
FromPlatform = Annotated[Visit, Depends(Guard(public=True, foreign=True))]
SignedInPerson = Annotated[Visit, Depends(Guard())]
Member = Annotated[Visit, Depends(Guard(Role.STUDENT))]
Staff = Annotated[Visit, Depends(Guard(Role.ASSISTANT))]
WholeClassStaff = Annotated[Visit, Depends(Guard(Role.ASSISTANT, whole_class=True))]
Extender = Annotated[Visit, Depends(Guard(Role.ASSISTANT, extends=True))]
Instructor = Annotated[Visit, Depends(Guard(Role.INSTRUCTOR))]
Importer = Annotated[Visit, Depends(Guard(Role.INSTRUCTOR, large=True))]
Administrator = Annotated[Visit, Depends(Guard(admin=True))]
