"""Registers a platform: from what an administrator types, or by itself on a one-time invitation."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from pydantic import AliasPath, BaseModel, Field, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.lti import keys
from grader.lti.client import PlatformClient, safe_url
from grader.lti.keys import Keyring
from grader.lti.messages import ROSTER_SCOPE, SCORE_SCOPE, VARIABLES, Key, Url
from grader.store.database import Database
from grader.store.models import Platform

INVITATION_LIFE = timedelta(days=14)
_PURPOSE = "invitation"
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"


def platforms(session: Session) -> Sequence[Platform]:
    return session.scalars(select(Platform).order_by(Platform.id)).all()


def save(
    session: Session,
    platform: Platform,
    *,
    issuer: str,
    client_id: str,
    login_url: str,
    token_url: str,
    keys_url: str,
    name: str | None = None,
    audience: str | None = None,
    deployments: list[str] | None = None,
) -> None:
    """What is None stays as it is."""
    for url in (login_url, token_url, keys_url):
        safe_url(url)
    same = select(Platform).where(Platform.issuer == issuer, Platform.client_id == client_id)
    if session.scalar(same) not in (None, platform):
        raise InputError("a platform with this issuer and client id is registered already")
    platform.issuer, platform.client_id = issuer, client_id
    platform.login_url, platform.token_url, platform.keys_url = login_url, token_url, keys_url
    if name is not None:
        platform.name = name
    if audience is not None:
        platform.audience = audience
    if deployments is not None:
        platform.deployments = deployments
    session.add(platform)


def invite(keyring: Keyring) -> str:
    return keyring.sign({"aud": _PURPOSE}, INVITATION_LIFE)


def invitation_id(database: Database, invitation: str) -> str:
    id_ = f"invitation {Keyring(database).own(invitation, _PURPOSE)['jti']}"
    with database.reading() as session:
        if keys.is_spent(session, id_):
            raise InputError("this invitation has been used: ask for a new one")
    return id_


class _Configuration(BaseModel):
    issuer: Key
    authorization_endpoint: Url
    token_endpoint: Url
    jwks_uri: Url
    registration_endpoint: Url
    authorization_server: Url | None = None

    @property
    def audience(self) -> str:
        """Brightspace's is an address of its own. A bare host, as Canvas gives, is none."""
        server = self.authorization_server or ""
        return server if "://" in server else ""


class _Granted(BaseModel):
    client_id: Key
    deployment_id: Key | None = None
    deployment: Key | None = Field(None, validation_alias=AliasPath(_TOOL, "deployment_id"))


def _description(base: str) -> dict[str, Any]:
    launch = f"{base}/lti/launch"
    picking = {
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": launch,
        "label": "Python exercise",
    }
    return {
        "application_type": "web",
        "client_name": "grader",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": f"{base}/lti/login",
        "redirect_uris": [launch],
        "jwks_uri": f"{base}/lti/keys",
        "scope": f"{SCORE_SCOPE} {ROSTER_SCOPE}",
        _TOOL: {
            "domain": urlsplit(base).netloc,
            "target_link_uri": launch,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "custom_parameters": VARIABLES,
            "messages": [picking | {"placements": ["ContentArea", "assignment_selection"]}],
            "https://canvas.instructure.com/lti/privacy_level": "public",
        },
    }


def register(
    database: Database,
    caller: PlatformClient,
    invitation: str,
    configuration_url: str,
    token: str,
    base: str,
) -> Platform:
    """The invitation is spent only if this succeeds."""
    id_ = invitation_id(database, invitation)
    headers = {"Accept": "application/json"} | (
        {"Authorization": f"Bearer {token}"} if token else {}
    )
    try:
        told = _Configuration(**caller.request("GET", configuration_url, headers=headers).json())
        asked = caller.request(
            "POST", told.registration_endpoint, headers=headers, json=_description(base)
        )
        granted = _Granted.model_validate(asked.json())
    except ValidationError as error:
        raise InputError(
            f"the platform's answer lacks a usable {error.errors()[0]['loc'][0]}"
        ) from None
    with database.writing() as session:
        if not keys.spend(session, id_):
            raise InputError("this invitation has been used: ask for a new one")
        save(
            session,
            platform := Platform(),
            name=urlsplit(configuration_url).netloc,
            issuer=told.issuer,
            client_id=granted.client_id,
            deployments=[
                each for each in {granted.deployment_id, granted.deployment} if each is not None
            ],
            login_url=told.authorization_endpoint,
            token_url=told.token_endpoint,
            keys_url=told.jwks_uri,
            audience=told.audience,
        )
    return platform
