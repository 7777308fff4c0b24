"""Where a course platform sends a browser: the login, the launch, and our keys."""

from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Response

from grader.errors import InputError
from grader.feedback.catalogue import word
from grader.lti import handshake
from grader.lti.deep_linking import Ticket
from grader.lti.handshake import LaunchError, State
from grader.lti.keys import Keyring
from grader.lti.launch import arrive
from grader.lti.links import choice_of, was_deleted
from grader.lti.messages import Launch
from grader.people import credentials
from grader.store.models import Platform, Role
from grader.text import one_line
from grader.web.access import LAUNCH_COOKIE, Anyone, FromPlatform, Visit, set_cookie
from grader.web.problems import problem
from grader.web.rendering import page, redirect

router = APIRouter(prefix="/lti")

_LOGIN_SECONDS = 600


@router.get("/keys")
def public_keys(visit: Anyone) -> dict[str, Any]:
    return Keyring(visit.service.database).public()


def _refusal(visit: Visit, error: InputError) -> Response:
    reason = word("page.launch_refused", visit.language, reason=str(error).rstrip("."))
    return problem(visit.request, 400, message=reason)


def _origin(url: str) -> str:
    return "{}://{}".format(*urlsplit(url)[:2])


@router.api_route("/login", methods=["GET", "POST"])
def login(visit: FromPlatform) -> Response:
    asked = {**visit.request.query_params, **visit.form.fields}
    try:
        with visit.reading() as session:
            begun = handshake.begin(session, asked, visit.service.url + visit.url("launch"))
    except LaunchError as error:
        return _refusal(visit, error)
    if visit.request.headers.get("sec-fetch-dest") == "iframe":
        # Only a script can find out whether this frame may keep a cookie.
        values = {"login": begun, "asked": asked, "origin": _origin(begun.url)}
        response = page(visit, "lti/login", translated=True, **values)
    else:
        response = redirect(visit, begun.url)
    set_cookie(visit.request, response, begun.state.cookie, begun.secret, _LOGIN_SECONDS, True)
    return response


@router.post("/launch")
def launch(visit: FromPlatform) -> Response:
    form, request, state = visit.form, visit.request, State.parse(visit.form.raw("state"))
    try:
        if error := form.raw("error_description") or form.raw("error"):
            raise LaunchError(f"it reported “{one_line(error, 200)}”")
        platform, told = handshake.verify(
            visit.service.database, visit.service.caller, form.raw("id_token"), state
        )
        visit.language = told.language or visit.language
        if state.is_from(request.cookies.get(state.cookie, "")):
            response = _enter(visit, platform, told, has_cookies=True)
        # The secret came out of the platform's storage only if our own page sent it.
        elif request.headers.get("origin") == _origin(visit.service.url) and state.is_from(
            form.raw("secret")
        ):
            response = _enter(visit, platform, told, has_cookies=False)
        elif state.storage and "secret" not in form.fields:
            values = {"state": state, "origin": _origin(platform.login_url)}
            return page(visit, "lti/stored_state", translated=True, **values)
        else:
            return problem(request, 400, message=word("page.not_this_browser", visit.language))
    except InputError as refusal:
        return _refusal(visit, refusal)
    set_cookie(request, response, state.cookie, "", 0, framed=True)
    return response


def _enter(visit: Visit, platform: Platform, told: Launch, has_cookies: bool) -> Response:
    keyring = Keyring(visit.service.database)
    with visit.writing() as session:
        arrival = arrive(session, platform, told)
        member, course = arrival.member, arrival.course
        is_bare = told.kind == "LtiResourceLinkRequest" and not choice_of(told).strip()
        if assignment := arrival.assignment:
            if member.role is Role.STUDENT and not assignment.published:
                return problem(visit.request, 409, message=word("refusal.not_open", visit.language))
            if member.role is Role.STUDENT:
                tab = "work"
            else:  # where its exercise is not in use yet, that page says why
                tab = "class_overview" if assignment.is_ready else "exercise"
            back = visit.url(tab, course=course.slug, assignment=assignment.slug)
        elif is_bare and not told.column_url:  # such as an item in the course's menu
            back = visit.url("course", course=course.slug)
        elif member.role is Role.INSTRUCTOR:
            ticket = Ticket.of(arrival.context, told).signed(keyring)
            back = f"{visit.url('choose', course=course.slug)}?ticket={ticket}"
        else:
            deleted = was_deleted(session, arrival.context, told.link or "", choice_of(told))
            key = "page.link_deleted" if deleted else "page.link_not_set_up"
            return problem(visit.request, 409, message=word(key, visit.language))
        if not has_cookies:
            link = credentials.issue_link(session, member.person_id, course.id, launched=True)
            return page(visit, "lti/new_window", translated=True, link=link, back=back)
        secret = credentials.open_session(
            session, member.person_id, course.id, visit.request.cookies.get(LAUNCH_COOKIE, "")
        )
    response, life = redirect(visit, back), int(credentials.LAUNCH_LIFE.total_seconds())
    set_cookie(visit.request, response, LAUNCH_COOKIE, secret, life, framed=True)
    return response
