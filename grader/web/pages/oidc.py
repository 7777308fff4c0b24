"""Signing in with the university's account, by OpenID Connect's code flow with PKCE."""

import contextlib
import logging
import secrets
from functools import cache
from typing import Any

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from grader.errors import InputError
from grader.feedback.catalogue import word
from grader.people import credentials, single_sign_on
from grader.people.identifiers import email_key, student_key
from grader.settings import Settings
from grader.text import one_line
from grader.web.access import SESSION_COOKIE, Anyone, Visit, set_cookie
from grader.web.pages.signing_in import sign_in, with_session
from grader.web.rendering import page, redirect

log = logging.getLogger(__name__)
router = APIRouter(prefix="/oidc")

_COOKIE, _SECONDS = "grader_oidc", 900  # it ties the provider's answer to the browser that asked


@cache
def _provider(settings: Settings) -> Any:
    """It keeps the provider's addresses and keys."""
    from authlib.integrations.starlette_client import OAuth  # slow to import

    return OAuth().register(
        "university",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret,
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": settings.oidc_scope,
            "code_challenge_method": "S256",
            "timeout": 10,
        },
    )


def _refusal(visit: Visit, status: int, key: str, **values: str) -> Response:
    visit.error = word(f"page.{key}", visit.language, **values)
    response = sign_in(visit)
    response.status_code = status
    return response


def _return_url(visit: Visit) -> str:
    return visit.service.url + visit.url("back_from_provider")


@router.get("/start")
async def go_to_provider(visit: Anyone) -> Response:
    if not visit.service.settings.oidc_issuer:
        return redirect(visit, "/sign-in")
    try:
        begun = await _provider(visit.service.settings).create_authorization_url(_return_url(visit))
    except Exception as error:  # of the network, or of whatever answered there
        log.warning("the sign-in provider cannot be reached: %r", error)
        return _refusal(visit, 503, "provider_failed")
    response = redirect(visit, begun["url"])
    kept = ".".join(begun[name] for name in ("state", "nonce", "code_verifier"))
    set_cookie(visit.request, response, _COOKIE, kept, _SECONDS)
    return response


@router.get("/return")
async def back_from_provider(visit: Anyone) -> Response:
    kept, given = visit.request.cookies.get(_COOKIE, "").split("."), visit.query("state")
    is_ours = len(kept) == 3 and secrets.compare_digest(kept[0].encode(), given.encode())
    if not (visit.service.settings.oidc_issuer and is_ours and visit.query("code")):
        return _refusal(visit, 400, "sign_in_broken_off")
    try:
        claims = await _claims(visit, nonce=kept[1], verifier=kept[2])
    except Exception as error:  # each of Authlib's layers has errors of its own
        log.warning("the sign-in provider's answer is refused: %r", error)
        response = _refusal(visit, 400, "provider_failed")
    else:
        response = await run_in_threadpool(_enter, visit, claims)
    set_cookie(visit.request, response, _COOKIE, "", 0)
    return response


async def _claims(visit: Visit, nonce: str, verifier: str) -> dict[str, Any]:
    provider = _provider(visit.service.settings)
    token = await provider.fetch_access_token(
        _return_url(visit), code=visit.query("code"), code_verifier=verifier
    )
    claims = dict(await provider.parse_id_token(token, nonce=nonce))
    if "email" in claims:
        return claims
    # By the specification, a provider may keep these for its userinfo endpoint.
    further = dict(await provider.userinfo(token=token))
    return further | claims if further.get("sub") == claims["sub"] else claims


def _enter(visit: Visit, claims: dict[str, Any]) -> Response:
    settings, address, number = visit.service.settings, "", ""
    is_verified = claims.get("email_verified", settings.oidc_trust_email) in (True, "true")
    with contextlib.suppress(InputError):
        address = email_key(str(claims.get("email", ""))) if is_verified else ""
    claimed = claims.get(settings.oidc_student_claim) if settings.oidc_student_claim else None
    with contextlib.suppress(InputError):
        number = student_key(str(claimed)) if type(claimed) in (str, int) else ""
    with visit.writing() as session:
        links = single_sign_on.links_for(session, address, number)
        old = visit.request.cookies.get(SESSION_COOKIE, "")
        secret = credentials.spend_link(session, links[0].secret, old) if len(links) == 1 else None
    if secret:
        return with_session(visit, redirect(visit, "/"), secret)
    if links:
        return page(visit, "choose_person", translated=True, links=links)
    if not address:
        return _refusal(visit, 403, "address_not_verified")
    return _refusal(visit, 403, "on_no_roster", address=one_line(address, 200))
