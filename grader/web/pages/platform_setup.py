"""Registering and deleting course platforms, and rotating our keys."""

from fastapi import APIRouter, HTTPException, Response

from grader.lti import keys, registering, removal
from grader.lti.keys import Keyring
from grader.lti.messages import VARIABLES
from grader.store.models import Platform
from grader.web.access import Administrator, Anyone
from grader.web.new_secrets import NewSecret, page_with_secret, redirect_with_secret
from grader.web.rendering import page, returning_to

router = APIRouter()


@router.get("/admin/platforms")
def platforms(visit: Administrator) -> Response:
    keyring = Keyring(visit.service.database)
    with visit.reading() as session:
        known = registering.platforms(session)
        uses = {each.id: removal.use_of(session, each) for each in known}
    return page_with_secret(
        visit,
        "lti/platforms",
        platforms=known,
        uses=uses,
        keys=keyring.keys,
        variables=VARIABLES,
        days=registering.INVITATION_LIFE.days,
    )


@router.post("/admin/platforms/invite")
def invite_platform(visit: Administrator) -> Response:
    invitation = registering.invite(Keyring(visit.service.database))
    address = visit.service.url + visit.url("registration", invitation=invitation)
    secret = NewSecret("Registration address", address)
    return redirect_with_secret(visit, visit.url("platforms"), secret)


@router.post("/admin/platforms/rotate")
@returning_to(platforms)
def rotate_keys(visit: Administrator) -> str:
    with visit.writing() as session:
        keys.rotate(session)
    return "The next key signs from now on, and a new one is published to follow it."


@router.post("/admin/platforms/{platform}")
@returning_to(platforms)
def save_platform(visit: Administrator) -> str:
    """Number 0 is a new one."""
    form, id_ = visit.form, visit.path_id("platform")
    name, issuer, client_id = (form.line(each, 2000) for each in ("name", "issuer", "client_id"))
    login_url, token_url, keys_url = (
        form.line(each, 2000) for each in ("login_url", "token_url", "keys_url")
    )
    deployments = form.line("deployments", 100_000, False).replace(",", " ").split()
    with visit.writing() as session:
        if not (platform := session.get(Platform, id_) if id_ else Platform()):
            raise HTTPException(404)
        registering.save(
            session,
            platform,
            name=name,
            issuer=issuer,
            client_id=client_id,
            login_url=login_url,
            token_url=token_url,
            keys_url=keys_url,
            audience=form.line("audience", 2000, False),
            deployments=deployments,
        )
    return "Saved." if deployments else "Saved. It can launch once it has a deployment id."


@router.post("/admin/platforms/{platform}/delete")
@returning_to(platforms)
def delete_platform(visit: Administrator) -> str:
    typed_name = visit.form.line("confirmation", 2000, False)
    name = removal.delete_platform(
        visit.service.database, visit.path_id("platform"), typed_name, visit.person_id
    )
    return f"{name} is deleted. Its courses and their work stay."


@router.get("/lti/register/{invitation}")
def registration(visit: Anyone) -> Response:
    """Opening it spends nothing: mail scanners open every link."""
    registering.invitation_id(visit.service.database, visit.request.path_params["invitation"])
    names = ("openid_configuration", "registration_token")
    told = {name: visit.query(name) or visit.form.raw(name) for name in names}
    return page(visit, "lti/registration", told=told, platform=None)


@router.post("/lti/register/{invitation}")
@returning_to(registration)
def register(visit: Anyone) -> Response:
    service, form = visit.service, visit.form
    platform = registering.register(
        service.database,
        service.caller,
        visit.request.path_params["invitation"],
        form.line("openid_configuration", 8000),
        form.line("registration_token", 8000, False),
        service.url,
    )
    return page(visit, "lti/registration", platform=platform)
