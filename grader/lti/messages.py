"""What a platform says in a launch and in its roster. What we do not use is ignored."""

import contextlib
import json
import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasPath, BaseModel, BeforeValidator, Field

from grader.errors import InputError
from grader.language import Language
from grader.people.identifiers import (
    CANVAS,
    LTI,
    STUDENT_ID,
    USERNAME,
    ExternalIdentity,
    email_key,
    tidy,
)
from grader.store.models import Role
from grader.text import clean

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_MEMBERSHIP = r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership(?:/(\w+))?#)?(\w+)"
_MAX_SECTIONS = 50  # of one person
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"

# The custom parameters that we ask for. A platform leaves one that it does not know as it is.
VARIABLES = {
    "opens_at": "$ResourceLink.available.startDateTime",
    "due_at": "$ResourceLink.submission.endDateTime",
    "closes_at": "$ResourceLink.available.endDateTime",
    "own_due_at": "$ResourceLink.submission.user.endDateTime",
    "canvas_due_at": "$Canvas.assignment.dueAt.iso8601",
    "canvas_id": "$Canvas.user.id",
    "username": "$User.username",
    "time_zone": "$Person.address.timezone",
    "sections": "$com.instructure.User.sectionNames",
}


def _words(value: object) -> str:
    return tidy(clean(str(value)))[:200] if isinstance(value, str | int) else ""


def _section_names(value: object) -> list[object] | None:
    """Canvas writes a list in JSON, and others put commas between. None if nothing is said."""
    if isinstance(value, str) and value.startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    elif isinstance(value, str) and not value.startswith("$"):
        value = value.split(",")
    return value[:_MAX_SECTIONS] if isinstance(value, list) else None


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it holds a control character")
    return text


Words = Annotated[str, BeforeValidator(_words)]
Key = Annotated[
    str, Field(min_length=1, max_length=255, coerce_numbers_to_str=True), AfterValidator(_printable)
]
Url = Annotated[str, Field(max_length=4000), AfterValidator(_printable)]


def _at(*path: str, default: Any = "") -> Any:
    return Field(default, validation_alias=AliasPath(*path))


def role_of(roles: list[str]) -> Role | None:
    """Only a role in this course counts. Who teaches elsewhere has one for the institution."""
    held = [found.groups() for role in roles if (found := re.fullmatch(_MEMBERSHIP, role))]
    mains = {main or name for main, name in held}
    if any(re.match("TeachingAssistant|Grader", name) for _, name in held):
        # Open edX calls a student who moderates the forum both, and they must not see the class.
        return Role.STUDENT if "Learner" in mains else Role.ASSISTANT
    if "Instructor" in mains:
        return Role.INSTRUCTOR
    return Role.STUDENT if "Learner" in mains else None


class _Someone(BaseModel):
    name: Words = ""
    given_name: Words = ""
    family_name: Words = ""
    email: Words = ""
    roles: list[str] = []

    @property
    def is_test_user(self) -> bool:
        """Such as the student of Canvas's Student View."""
        return _TEST_USER in self.roles

    def _seen(self, ids: dict[str, str]) -> ExternalIdentity:
        if self.is_test_user:  # whose made-up number or address must not lead to a real student
            own = {kind: key for kind, key in ids.items() if kind in (LTI, CANVAS)}
            return ExternalIdentity(own, self.name or "Test Student")
        address = ""
        with contextlib.suppress(InputError):
            address = email_key(self.email)
        return ExternalIdentity(
            ids, self.name or tidy(f"{self.given_name} {self.family_name}"), address
        )


class Member(_Someone):
    user_id: Key
    status: Words = "Active"
    lis_person_sourcedid: Words = ""
    ext_user_username: Words = ""  # Moodle's

    @property
    def identity(self) -> ExternalIdentity:
        ids = {STUDENT_ID: self.lis_person_sourcedid, USERNAME: self.ext_user_username}
        return self._seen({LTI: self.user_id} | ids)


class Linking(BaseModel):
    deep_link_return_url: Url
    accept_types: list[str] = []
    data: Any = None


class Launch(_Someone):
    sub: Key
    nonce: Key
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = _at(
        f"{CLAIM}message_type", default=...
    )
    version: Literal["1.3.0"] = _at(f"{CLAIM}version", default=...)
    deployment: Key = _at(f"{CLAIM}deployment_id", default=...)
    roles: list[str] = _at(f"{CLAIM}roles", default=[])
    context: Key = _at(f"{CLAIM}context", "id", default=...)
    context_title: Words = _at(f"{CLAIM}context", "title")
    context_label: Words = _at(f"{CLAIM}context", "label")
    link: Key | None = _at(f"{CLAIM}resource_link", "id", default=None)
    link_title: Words = _at(f"{CLAIM}resource_link", "title")
    locale: Words = ""
    shown_in: Words = _at(f"{CLAIM}launch_presentation", "locale")
    student: Words = _at(f"{CLAIM}lis", "person_sourcedid")
    # PHP writes an empty object as a list.
    custom: Annotated[dict[str, Words], BeforeValidator(lambda given: given or {})] = _at(
        f"{CLAIM}custom", default={}
    )
    sections: Annotated[list[Words] | None, BeforeValidator(_section_names)] = _at(
        f"{CLAIM}custom", "sections", default=None
    )
    column_url: Url | None = _at(_GRADES, "lineitem", default=None)
    roster_url: Url | None = _at(_ROSTER, "context_memberships_url", default=None)
    linking: Linking | None = _at(f"{LINKING}deep_linking_settings", default=None)

    def parameter(self, name: str) -> str:
        value = self.custom.get(name, "")
        return "" if value.startswith("$") else value

    def moment(self, *names: str) -> datetime | None:
        """The first that is a moment. Platforms write "never" as a year far off."""
        for name in names:
            with contextlib.suppress(ValueError):
                found = datetime.fromisoformat(self.parameter(name))
                if found.tzinfo and 2000 <= found.year < 2200:
                    return found.astimezone(UTC)
        return None

    @property
    def language(self) -> Language | None:
        code = (self.shown_in or self.locale)[:2].lower()
        if not code:
            return None
        return Language(code) if code in list(Language) else Language.EN

    @property
    def identity(self) -> ExternalIdentity:
        ids = {LTI: self.sub, CANVAS: self.parameter("canvas_id")}
        number = "" if self.student.startswith("$") else self.student
        return self._seen(ids | {STUDENT_ID: number, USERNAME: self.parameter("username")})
