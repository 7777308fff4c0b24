"""Shows a token or a link that a form has just made, once, on the page that follows.

Were it the answer to the POST itself, a reload would send the form again and make another. So the
handler redirects, and the secret travels in a brief cookie, since the database keeps only its hash.
"""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from fastapi import Response

from grader.web.access import Visit, set_cookie
from grader.web.rendering import page, redirect

_COOKIE = "grader_new_secret"
_SECONDS = 60
_MAX_LABEL_CHARS = 200  # a browser drops a cookie of over 4,096 bytes


class NewSecret(NamedTuple):
    label: str
    value: str


def redirect_with_secret(visit: Visit, url: str, secret: NewSecret) -> Response:
    """The page at `url` renders with `page_with_secret`."""
    carried = {
        "for": _audience(visit, url.partition("?")[0]),
        "label": secret.label[:_MAX_LABEL_CHARS],
        "value": secret.value,
    }
    response = redirect(visit, url)
    set_cookie(visit.request, response, _COOKIE, urlencode(carried), _SECONDS)
    return response


def page_with_secret(visit: Visit, template: str, /, **values: object) -> Response:
    """A page for staff. Its template gets `new_secret`: None, except right after the form."""
    carried = dict(parse_qsl(visit.request.cookies.get(_COOKIE, "")))
    own_path = visit.url(visit.request.scope["route"].name)
    if carried.get("for") != _audience(visit, own_path):
        return page(visit, template, False, new_secret=None, **values)
    secret = NewSecret(carried.get("label", ""), carried.get("value", ""))
    response = page(visit, template, False, new_secret=secret, **values)
    set_cookie(visit.request, response, _COOKIE, "", 0)
    return response


def _audience(visit: Visit, path: str) -> str:
    """Neither another tab's page nor the next person at this browser may show it."""
    return f"{visit.csrf} {path}"
