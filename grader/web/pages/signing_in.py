"""Signing in by link, signing out, and choosing a language."""

import re

from fastapi import APIRouter, Response
from starlette.background import BackgroundTask

from grader.errors import InputError
from grader.feedback.catalogue import word
from grader.language import Language
from grader.people import credentials
from grader.people.identifiers import email_key
from grader.store.models import Person
from grader.web import mail
from grader.web.access import (
    LANGUAGE_COOKIE,
    LAUNCH_COOKIE,
    SESSION_COOKIE,
    Anyone,
    SignedInPerson,
    Visit,
    set_cookie,
)
from grader.web.rendering import page, redirect, returning_to

router = APIRouter()


@router.get("/sign-in")
def sign_in(visit: Anyone) -> Response:
    return page(visit, "sign_in", translated=True)


@router.post("/sign-in")
@returning_to(sign_in)
def ask_for_link(visit: Anyone) -> Response:
    if not visit.service.settings.smtp_url:
        raise InputError(word("page.ask_staff", visit.language))
    try:
        address = email_key(visit.form.raw("email"))
    except InputError:
        raise InputError(word("page.not_an_address", visit.language)) from None
    response = redirect(visit, "/sign-in", word("page.link_sent", visit.language))
    response.background = BackgroundTask(
        mail.mail_on_request, visit.service, address, visit.language
    )
    return response


@router.get("/sign-in/{secret}")
def open_link(visit: Anyone) -> Response:
    with visit.reading() as session:
        link = credentials.find_link(session, visit.request.path_params["secret"])
        name = link and credentials.holder_name(session, link)
    if link:
        return page(visit, "open_link", translated=True, name=name)
    if hasattr(visit, "who"):  # people keep the mail, and use its link as a bookmark
        return redirect(visit, "/")
    visit.error = word("page.link_spent", visit.language)
    response = sign_in(visit)
    response.status_code = 410
    return response


@router.post("/sign-in/{secret}")
def spend_link(visit: Anyone) -> Response:
    with visit.writing() as session:
        secret = credentials.spend_link(
            session,
            visit.request.path_params["secret"],
            visit.request.cookies.get(SESSION_COOKIE, ""),
        )
    if not secret:
        return open_link(visit)
    return with_session(visit, redirect(visit, _back(visit)), secret)


def with_session(visit: Visit, response: Response, secret: str) -> Response:
    if LAUNCH_COOKIE in visit.request.cookies:
        set_cookie(visit.request, response, LAUNCH_COOKIE, "", 0)
    secure = visit.service.url.startswith("https:") or visit.request.url.scheme == "https"
    life = int(credentials.SESSION_LIFE.total_seconds())
    response.set_cookie(SESSION_COOKIE, secret, life, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(visit: SignedInPerson) -> Response:
    with visit.writing() as session:
        for name in (SESSION_COOKIE, LAUNCH_COOKIE):
            credentials.sign_out(session, visit.request.cookies.get(name, ""))
    response = redirect(visit, "/sign-in", word("page.signed_out", visit.language))
    response.delete_cookie(SESSION_COOKIE)
    set_cookie(visit.request, response, LAUNCH_COOKIE, "", 0, framed=True)
    return response


@router.post("/language")
def choose_language(visit: Anyone) -> Response:
    language = Language.NL if visit.form.raw("language") == "nl" else Language.EN
    if hasattr(visit, "who") and visit.has_form_of_this_session:
        with visit.writing() as session:
            session.get_one(Person, visit.person_id).language = language
    response = redirect(visit, _back(visit))
    set_cookie(visit.request, response, LANGUAGE_COOKIE, language, 365 * 86400)
    return response


def _back(visit: Visit) -> str:
    """Only ever a page of our own."""
    back = visit.form.raw("back")
    return back if re.fullmatch(r"(/[\w.%-]+)+(\?ticket=[\w.-]+)?", back) else "/"
