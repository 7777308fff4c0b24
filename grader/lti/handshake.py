"""From a login to a launch that can be believed.

A login makes a secret, which only the browser keeps. The state is made from the secret and the
nonce from the state. So a launch is good only in the browser that began it, and a login stores
nothing.
"""

import hashlib
import secrets
import time
from collections.abc import Mapping
from typing import NamedTuple

import httpx
import jwt
from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.lti.client import PlatformClient
from grader.lti.keys import ALGORITHM
from grader.lti.messages import Launch
from grader.store.database import Database
from grader.store.models import Platform
from grader.text import clean, one_line

_SKEW_SECONDS = 60
_MAX_AGE_SECONDS = 3600


class LaunchError(InputError):
    """Its words are for whoever set the platform up."""


def _digest(purpose: str, text: str) -> str:
    return hashlib.sha256(f"{purpose} {text}".encode(errors="replace")).hexdigest()[:40]


class State(NamedTuple):
    proof: str
    storage: str  # the platform's frame that keeps data for us. Blackboard names it at login only.

    @staticmethod
    def parse(text: str) -> "State":
        return State(text[:40], text[40:200])

    def __str__(self) -> str:
        return self.proof + self.storage

    @property
    def cookie(self) -> str:
        """One for each login, so that two tabs do not undo each other."""
        return f"grader_login_{_digest('cookie', self.proof)[:16]}"

    @property
    def nonce(self) -> str:
        return _digest("nonce", str(self))

    def is_from(self, secret: str) -> bool:
        return bool(secret) and _digest("state", secret) == self.proof


class Login(NamedTuple):
    url: str
    state: State
    secret: str


def begin(session: Session, asked: Mapping[str, str], launch_url: str) -> Login:
    issuer, client, deployment = (
        one_line(clean(asked.get(name, "")), 300)
        for name in ("iss", "client_id", "lti_deployment_id")
    )
    if not (issuer and asked.get("login_hint")):
        raise LaunchError("this address is for a course platform to open: use your course's link")
    known = [
        each
        for each in session.scalars(select(Platform).filter_by(issuer=issuer))
        if client in ("", each.client_id)
    ]
    known = [each for each in known if deployment in each.deployments] or known
    if len(known) != 1:
        raise LaunchError(f"no platform is registered as {issuer} with the client id “{client}”")
    secret, storage = secrets.token_hex(24), asked.get("lti_storage_target", "")[:100]
    state = State(_digest("state", secret), storage if storage.isascii() else "")
    query = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
    query |= {"prompt": "none", "client_id": known[0].client_id, "redirect_uri": launch_url}
    query |= {"state": str(state), "nonce": state.nonce}
    query |= {name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked}
    try:
        return Login(str(httpx.URL(known[0].login_url).copy_merge_params(query)), state, secret)
    except (httpx.InvalidURL, UnicodeError):
        raise LaunchError("the platform's hints cannot be sent back to it") from None


def verify(
    database: Database, caller: PlatformClient, token: str, state: State
) -> tuple[Platform, Launch]:
    """All but the browser's secret and the nonce's first use, which are the caller's to test."""
    try:
        token = token.encode(errors="replace").decode()
        kid = jwt.get_unverified_header(token).get("kid", "")
        platform = _addressed(database, jwt.decode(token, options={"verify_signature": False}))
        if not (key := caller.key(platform, kid)):
            raise LaunchError("it is signed with a key that the platform does not publish")
        claims = jwt.decode(
            token,
            key,
            [ALGORITHM],
            {"require": ["exp", "iat"], "verify_sub": False},
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=_SKEW_SECONDS,
        )
        launch = Launch.model_validate(claims)
    except jwt.PyJWTError as error:
        raise LaunchError(f"its token is refused: {one_line(str(error), 200)}") from None
    except ValidationError as error:
        first = error.errors()[0]
        claim = " ".join(str(part).rpartition("/")[2] for part in first["loc"])
        raise LaunchError(
            one_line(f"its claim “{claim}” is amiss: {first['msg'].lower()}", 300)
        ) from None
    if time.time() - int(claims["iat"]) > _MAX_AGE_SECONDS:
        raise LaunchError("its token is over an hour old")
    if launch.nonce != state.nonce:
        raise LaunchError("its token belongs to another login")
    if launch.deployment not in platform.deployments:
        raise LaunchError(
            f"the deployment “{launch.deployment}” is not registered: this service's "
            f"administrator can add it to {platform.name}"
        )
    return platform, launch


def _addressed(database: Database, claims: Mapping[str, object]) -> Platform:
    audience = claims.get("aud")
    alone = audience[0] if isinstance(audience, list) and len(audience) == 1 else audience
    issuer, client_id = claims.get("iss"), claims.get("azp", alone)
    if all(isinstance(each, str) and each.isprintable() for each in (issuer, client_id)):
        query = select(Platform).where(Platform.issuer == issuer, Platform.client_id == client_id)
        with database.reading() as session:
            if platform := session.scalar(query):
                return platform
    raise LaunchError("its token is not from a registered platform, or is not meant for us")
