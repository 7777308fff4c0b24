"""A course platform on loopback, as strict as the source of Canvas or Moodle is.

The independent `lti1p3platform` builds and signs its launches, and checks what the tool signs.
"""

import html
import json
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.registration import Registration

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = (f"{VOCABULARY}membership#{role}" for role in ("Learner", "Instructor"))
ASSISTANT = f"{VOCABULARY}membership/Instructor#TeachingAssistant"
TEACHES_ELSEWHERE = f"{VOCABULARY}institution/person#Instructor"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
RATE_LIMITED = (403, "403 Forbidden (Rate Limit Exceeded)\n", {"Content-Type": "text/plain"})
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
STORAGE = """<script>
const kept = {};
addEventListener("message", ({data, source, origin}) => {
  if (data.subject === "lti.put_data") kept[origin + data.key] = data.value;
  const value = kept[origin + data.key];
  source.postMessage({...data, subject: data.subject + ".response", value}, origin);
});
</script>"""


@cache
def key_pair(_name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem().decode(), key.export_to_pem(True, None).decode()


@dataclass
class GradebookCell:
    stamp: float = 0
    score: float | None = None  # out of the column's own maximum
    comment: str | None = None
    attempts: list[str] = field(default_factory=list)  # the time of each
    late_status: str | None = None  # as a teacher sets it by hand on Canvas


class _Registration(Registration):
    """Reads each private key once. The library would read and test it twice for each signature."""

    def get_kid(self):
        return self.get_jwk(self.get_platform_public_key())["kid"]

    def get_platform_private_key(self):
        return _loaded(super().get_platform_private_key())


@cache
def _loaded(pem):
    return load_pem_private_key(pem.encode(), None)


class _Independent(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        fields = dict(parse_qsl(url.query)) | dict(parse_qsl(body.decode()))
        request = SimpleNamespace(path=url.path, fields=fields, body=body, headers=self.headers)
        try:
            with self.server.platform.lock:
                status, content, *more = self.server.platform.answer(request)
        except Exception as error:
            self.server.platform.complaints.append(error)
            status, content, more = 400, {"error": repr(error)}, []
        self.send_response(*(status if isinstance(status, tuple) else [status]))
        is_page = isinstance(content, str)
        kind = {"Content-Type": "text/html" if is_page else "application/json"}
        for name, value in (kind | dict(*more)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((content if is_page else json.dumps(content)).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


class Platform:
    def __init__(self, flavour, tool_url, tool_keys):
        self.flavour, self.tool_url, self.tool_keys = flavour, tool_url, tool_keys
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.platform, self.lock = self, threading.RLock()
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.key, self.clicks, self.complaints, self.assertions = "first", [], [], set()
        self.roles = {"prof": [INSTRUCTOR], "ann": [LEARNER], "bob": [LEARNER]}
        self.numbers, self.variables, self.links, self.cells = {}, {}, {}, {}
        self.posts, self.trouble, self.concluded, self.key_requests = [], [], False, 0
        self.allowed_attempts = None  # Canvas's own limit
        self.non_editing_teachers = set()  # Moodle's roster calls them learners

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
        assert self.complaints == []

    @property
    def facts(self):
        """What an administrator types."""
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("login", "token", "keys")}
        return urls | {
            "name": self.flavour,
            "issuer": self.url,
            "client_id": "tool",
            "deployments": "d1",
        }

    @property
    def independent(self):
        public, private = key_pair(self.key)
        known = _Registration().set_iss(self.url).set_client_id("tool").set_deployment_id("d1")
        known.set_platform_public_key(public).set_platform_private_key(private)
        launch = f"{self.tool_url}/lti/launch"
        return _Independent(
            registration=known.set_launch_url(launch).set_deeplink_launch_url(launch)
        )

    def checking(self):
        (checker := self.independent).get_registration().set_tool_key_set(self.tool_keys())
        return checker

    def click(self, user, link="l1", context="c1", storage="", **claims):
        """The parameters of a login. Without a link, it is for deep linking."""
        self.clicks.append((link, context, claims))
        login = {"iss": self.url, "login_hint": user, "target_link_uri": "https://elsewhere.test"}
        login |= {"client_id": "tool", "lti_message_hint": f'{{"click": {len(self.clicks) - 1}}}'}
        return login | ({"lti_storage_target": storage} if storage else {})

    def authorise(self, asked):
        wanted = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        assert (wanted | {"redirect_uri": f"{self.tool_url}/lti/launch"}).items() <= asked.items()
        user = asked["login_hint"]
        link, context, claims = self.clicks[json.loads(asked["lti_message_hint"])["click"]]
        launch = _Launch(SimpleNamespace(get_data=asked), self.independent)
        launch.set_user_data(f"Sub-{user}", self.roles[user], user.title(), f"{user}@example.org")
        launch.set_launch_context_claim(context, [], "Programming", "CS 1")
        launch.set_nrps(f"{self.url}/Members/{context}")
        if link:
            item = self.links.get(link, {})
            own = self.variables.get(user, {})
            custom = {name: own.get(v, v) for name, v in item.get("custom", {}).items()}
            launch.set_resource_link_claim(link, title=item.get("title"))
            launch.set_custom_parameters_claim(custom)
            query = "?type_id=7" if self.flavour == "moodle" else ""
            launch.set_ags(f"{self.url}/columns", f"{self.url}/columns/{context}-{link}{query}")
        else:
            launch.set_dl(f"{self.url}/linked", extra_data="opaque")
        number = {f"{CLAIM}lis": {"person_sourcedid": self.numbers.get(user)}}
        launch.set_extra_claims(number | claims)
        form = launch.lti_launch()
        return {name: form[name] for name in ("id_token", "state")}

    def linked(self, fields, return_url=None):
        assert return_url in (None, f"{self.url}/linked")
        claims = self.checking().tool_validate_and_decode(fields["JWT"])
        assert (claims["iss"], claims["aud"], claims[f"{CLAIM}deployment_id"]) == (
            "tool",
            self.url,
            "d1",
        )
        assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
        [item] = self.checking().validate_deeplinking_resp(fields)
        assert all(isinstance(value, str) for value in item["custom"].values())
        self.links[f"l{len(self.links) + 1}"] = item
        return item

    def answer(self, request):
        path, fields = request.path, request.fields
        if path == "/course":
            login = self.click(fields["user"], fields.get("link"), storage=fields.get("storage"))
            frame = html.escape(f"{self.tool_url}/lti/login?{urlencode(login)}")
            return (
                200,
                f'{STORAGE}<iframe name="tool" src="{frame}" width="1200" height="800"></iframe>',
            )
        if path == "/login":
            inputs = (f'<input name="{k}" value="{v}">' for k, v in self.authorise(fields).items())
            form = f'<form method="post" action="{fields["redirect_uri"]}">{"".join(inputs)}</form>'
            return 200, f"{form}<script>document.forms[0].submit()</script>"
        if path == "/linked":
            return 200, f"Added {html.escape(self.linked(fields)['title'])}"
        if path == "/keys":
            self.key_requests += 1
            return 200, self.independent.get_jwks()
        if path in ("/configuration", "/register"):
            return self._registration(request)
        if path == "/favicon.ico":
            return 404, ""
        assert request.headers["User-Agent"]
        if path == "/token":
            return self._token(fields)
        if self.trouble and (instead := self.trouble.pop(0)):
            return instead
        token = request.headers["Authorization"].removeprefix("Bearer ")
        if path.startswith("/Members/"):
            assert self.independent.validate_token(token)
            return self._members(request)
        assert self.independent.validate_token(token, [SCORE_SCOPE])
        return self._score(re.fullmatch(r"/columns/([\w-]+)/scores", path)[1], request)

    def _registration(self, request):
        if request.headers["Authorization"] != "Bearer once":
            return 401, {"error": "no token"}
        if request.path == "/configuration":
            names = {"authorization": "login", "token": "token", "registration": "register"}
            endpoints = {f"{name}_endpoint": f"{self.url}/{at}" for name, at in names.items()}
            if self.flavour == "canvas":  # which its token endpoint does not take as the audience
                endpoints["authorization_server"] = urlsplit(self.url).netloc
            return 200, endpoints | {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}
        told = json.loads(request.body)
        assert (
            told["redirect_uris"] == [f"{self.tool_url}/lti/launch"]
            and SCORE_SCOPE in told["scope"]
        )
        assert told[TOOL]["https://canvas.instructure.com/lti/privacy_level"] == "public"
        assert all(isinstance(value, str) for value in told[TOOL]["custom_parameters"].values())
        return 200, told | {"client_id": "tool", TOOL: told[TOOL] | {"deployment_id": "d1"}}

    def _token(self, fields):
        claims = self.checking().tool_validate_and_decode(fields["client_assertion"])
        assert (claims["sub"], claims["aud"]) == ("tool", f"{self.url}/token")
        assert claims["jti"] not in self.assertions and claims["exp"] < time.time() + 600
        self.assertions.add(claims["jti"])
        return 200, self.checking().get_access_token(fields)

    def _members(self, request):
        assert (
            request.headers["Accept"] == "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        )
        start, members = int(request.fields.get("From", 0)), []
        for user, roles in list(self.roles.items())[start : start + 50]:
            if user in self.non_editing_teachers:
                roles = [LEARNER]
            short = [role.rpartition("#")[2] for role in roles if "membership" in role]
            member = {"user_id": f"Sub-{user}", "name": user.title(), "status": "Active"}
            member["lis_person_sourcedid"] = self.numbers.get(user)
            members.append(member | {"roles": short if self.flavour == "moodle" else roles})
        following = {"Link": f'<{self.url}{request.path}?From={start + 50}>; rel="next"'}
        return 200, {"members": members}, following if len(self.roles) > start + 50 else {}

    def _score(self, column, request):
        assert request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        score, is_moodle = json.loads(request.body), self.flavour == "moodle"
        assert not is_moodle or request.fields["type_id"] == "7"
        assert (
            re.search(r"\.\d+(Z|[+-]\d\d:\d\d)$", score["timestamp"]) and score["activityProgress"]
        )
        assert "scoreGiven" not in score or score["scoreMaximum"] > 0
        user, stamp = (
            score["userId"].removeprefix("Sub-"),
            datetime.fromisoformat(score["timestamp"]),
        )
        self.posts.append(score)
        if LEARNER not in self.roles.get(user, ()):
            return (
                ((400, "User not enrolled"), {})
                if is_moodle
                else (422, {"errors": "User not found"})
            )
        if self.concluded and not is_moodle:
            return 422, {"errors": {"message": "This course has concluded"}}
        cell = self.cells.setdefault((column, user), GradebookCell())
        if is_moodle and int(stamp.timestamp()) <= int(cell.stamp):
            return (409, "Refusing score with an earlier timestamp"), {}
        if stamp.timestamp() < cell.stamp:
            return 400, {"errors": "Provided timestamp before last updated timestamp"}
        if not is_moodle and (refusal := self._canvas_submission(cell, score)):
            return refusal
        submitted = score.get("submission", {}).get("submittedAt")
        if is_moodle and submitted and submitted not in cell.attempts[-1:]:
            cell.attempts.append(submitted)
        cell.stamp, cell.comment, cell.score = stamp.timestamp(), score.get("comment"), None
        if score["gradingProgress"] == "FullyGraded":
            item = self.links.get(column.partition("-")[2], {})
            maximum = item.get("lineItem", score)["scoreMaximum"]
            cell.score = score["scoreGiven"] * maximum / score["scoreMaximum"]
        return 200, {}

    def _canvas_submission(self, cell, score):
        """Any score is a submission unless it says otherwise, and one without a time came now."""
        submitted = score.get("submission", {}).get("submittedAt")
        if submitted and datetime.fromisoformat(submitted).timestamp() > time.time() + 60:
            return 400, {"errors": "Provided submitted_at timestamp in the future"}
        if not score.get(CANVAS_SUBMISSION, {}).get("new_submission", True):
            return None
        if self.allowed_attempts and len(cell.attempts) >= self.allowed_attempts:
            return 422, {"errors": "The maximum number of allowed attempts has been reached"}
        if score["activityProgress"] != "Initialized":
            cell.late_status, submitted = None, submitted or datetime.now().astimezone().isoformat()
            if submitted not in cell.attempts[-1:]:
                cell.attempts.append(submitted)
        return None

    def gradebook(self, column="c1-l1"):
        with self.lock:
            return {user: cell.score for (at, user), cell in self.cells.items() if at == column}
