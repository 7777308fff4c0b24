"""An instructor's choice of exercise: for a new link (deep linking), or for one that has none.

What the launch said travels through the page as a ticket that we signed.
"""

import secrets
from datetime import timedelta
from typing import Any, Self

from pydantic import BaseModel

from grader.errors import InputError
from grader.exercises.exercise import Exercise, built_in, load_exercise
from grader.lti.client import safe_url
from grader.lti.keys import Keyring
from grader.lti.links import choice_of
from grader.lti.messages import CLAIM, LINKING, VARIABLES, Launch, Linking
from grader.store.models import Assignment, Context, Platform

_PURPOSE = "choice"
_LIFE = timedelta(hours=4)


class Ticket(BaseModel):
    context_id: int
    course_id: int
    linking: Linking | None
    link: str
    title: str
    choice: str
    column_url: str | None

    @classmethod
    def of(cls, context: Context, launch: Launch) -> Self:
        linking = launch.linking if launch.kind == "LtiDeepLinkingRequest" else None
        if linking:
            safe_url(linking.deep_link_return_url)
            if "ltiResourceLink" not in linking.accept_types:
                raise InputError("the platform takes no link to an exercise in this place")
        return cls(
            context_id=context.id,
            course_id=context.course_id,
            linking=linking,
            link=launch.link or "",
            title="" if linking else launch.link_title,
            choice=choice_of(launch),
            column_url=launch.column_url,
        )

    def signed(self, keyring: Keyring) -> str:
        return keyring.sign(self.model_dump() | {"aud": _PURPOSE}, _LIFE)

    @classmethod
    def read(cls, keyring: Keyring, token: str, course_id: int) -> Self:
        if (ticket := cls.model_validate(keyring.own(token, _PURPOSE))).course_id != course_id:
            raise InputError("this choice is for another course: start again")
        return ticket


def answer(
    keyring: Keyring,
    platform: Platform,
    context: Context,
    linking: Linking,
    assignment: Assignment,
    exercise: Exercise | None,
    launch_url: str,
    full_marks: float = 0,
) -> str:
    """The signed message from which the platform makes the link and its gradebook column.

    A set has no `exercise`, and gives its `full_marks`.
    """
    address = f"{assignment.course.slug}/{assignment.slug}"
    names = [
        name
        for name, at in built_in().items()
        if exercise and load_exercise(at).version == exercise.version
    ]
    custom = VARIABLES | {"assignment": address} | ({"exercise": names[0]} if names else {})
    item = {
        "type": "ltiResourceLink",
        "title": assignment.title,
        "url": launch_url,
        "custom": custom,
        "lineItem": {
            "label": assignment.title,
            "scoreMaximum": exercise.manifest.max_score + assignment.rubric_points
            if exercise
            else full_marks,
        },
    }
    claims: dict[str, Any] = {
        "iss": platform.client_id,
        "sub": platform.client_id,
        "aud": platform.issuer,
        "nonce": secrets.token_hex(16),
        f"{CLAIM}deployment_id": context.deployment,
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{LINKING}content_items": [item],
    }
    if linking.data is not None:
        claims[f"{LINKING}data"] = linking.data
    return keyring.sign(claims)
