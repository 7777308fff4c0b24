"""Registering, launching, deep linking and copying, and launches that must gain nothing."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest

from grader.courses.assignments import parse_address
from grader.courses.class_results import results
from grader.lti import client
from grader.lti.scores import collect
from grader.store.models import Course, Credential, Enrolment, Platform, Submission
from tests.support.campus import COURSE, DUE, NO_COLUMN, WORK, Campus, field, on_canvas
from tests.support.platform import (
    ASSISTANT,
    CLAIM,
    INSTRUCTOR,
    LEARNER,
    TEACHES_ELSEWHERE,
    key_pair,
)
from tests.support.samples import DOUBLE
from tests.support.site import text_of

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def long_cooldown(monkeypatch):
    """So that no test depends on how long it takes."""
    monkeypatch.setattr(client, "_KEYS_COOLDOWN", 1000)


def test_a_launch_signs_in_with_the_role_and_language_of_the_platform(campus):
    assert campus.platform.links["l1"]["lineItem"] == {"label": "Test", "scoreMaximum": 10}
    campus.platform.roles |= {"ta": [INSTRUCTOR, ASSISTANT], "ann": [TEACHES_ELSEWHERE, LEARNER]}
    ann = campus.launch("ann", **{f"{CLAIM}launch_presentation": {"locale": "nl-BE"}})
    assert ann.landed.url.path == WORK and "Je code" in text_of(ann.landed)
    assert "frame-ancestors *" in ann.landed.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in campus["admin"].get(WORK).headers["content-security-policy"]
    ann.read(f"{WORK}/overview", 403)
    ann.read("/courses/cs", 404)  # though an Ann with her address is on that roster
    ta = campus.launch("ta")
    assert ta.landed.url.path == f"{WORK}/overview"
    ta.read(f"{WORK}/settings", 403)
    campus.launch("ta", None, status=400)
    campus.platform.roles["ann"] = [INSTRUCTOR]
    campus.launch("ann").read(f"{WORK}/settings")
    assert ann.get(WORK).url.path == "/sign-in"


def resigned(token, key="first", algorithm="RS256", kid=None, **changes):
    claims = jwt.decode(token, options={"verify_signature": False}) | changes
    secret = {"RS256": key_pair(key)[1], "HS256": "k" * 64}.get(algorithm)
    headers = {"kid": kid or jwt.get_unverified_header(token)["kid"]}
    return jwt.encode(
        {k: v for k, v in claims.items() if v is not None}, secret, algorithm, headers
    )


@on_canvas
def test_a_launch_that_is_amiss_gains_nothing(campus):
    before = campus.all(Credential.id), campus.all(Enrolment.id)
    for cause, changes in [
        ("not meant for us", {"aud": "other", "azp": "other"}),
        ("Audience", {"aud": "other"}),
        ("not meant for us", {"aud": ["tool", "other"], "azp": None}),
        ("not meant for us", {"aud": ["tool", "other"], "azp": "other"}),
        ("not from a registered", {"iss": "https://other.test"}),
        ("deployment “d2” is not registered", {f"{CLAIM}deployment_id": "d2"}),
        ("Signature verification", {"key": "another"}),
        ("does not publish", {"key": "another", "kid": "unknown"}),
        ("expired", {"exp": int(time.time()) - 90}),
        ("exp", {"exp": None}),
        ("an hour old", {"iat": int(time.time()) - 4000}),
        ("alg", {"algorithm": "none"}),
        ("alg", {"algorithm": "HS256"}),
        ("another login", {"nonce": "mine"}),
        ("no role", {f"{CLAIM}roles": [TEACHES_ELSEWHERE]}),
        ("version", {f"{CLAIM}version": "1.1"}),
        ("“sub”", {"sub": None}),
        ("context id", {f"{CLAIM}context": {"id": "\0"}}),
    ]:
        browser, form = campus.begin("ann")
        token = resigned(form["id_token"], **changes)
        assert cause in browser.form("/lti/launch", status=400, **form | {"id_token": token})
    assert (campus.all(Credential.id), campus.all(Enrolment.id)) == before
    assert campus.platform.key_requests == 1
    assert "login_required" in browser.form("/lti/launch", status=400, error="login_required")
    tolerable = {"aud": ["tool", "other"], "exp": int(time.time()) - 2, "name": None}
    browser.form("/lti/launch", **form | {"id_token": resigned(form["id_token"], **tolerable)})


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(campus):
    browser, form = campus.begin("ann")
    assert "did not begin in this browser" in campus.visitor().form(
        "/lti/launch", status=400, **form
    )
    [secret] = browser.cookies.values()
    foreign = {"data": form | {"secret": secret}, "headers": {"Origin": "https://other.test"}}
    assert campus.visitor().post("/lti/launch", **foreign).status_code == 400
    twins = [campus.visitor() for _ in range(3)]
    for twin in twins:
        twin.cookies.update(browser.cookies)
    with ThreadPoolExecutor(3) as threads:
        answers = list(threads.map(lambda twin: twin.post("/lti/launch", data=form), twins))
    assert sorted("used already" in each.text for each in answers) == [False, True, True]


@on_canvas
def test_a_menu_item_opens_the_course_and_two_courses_stay_open_side_by_side(campus):
    first = campus.launch("ann", "menu", **NO_COLUMN)
    second, form = campus.begin("ann", "menu", "c2", **NO_COLUMN)
    second.cookies.update(first.cookies)
    assert second.post("/lti/launch", data=form).url.path == "/courses/cs-1-2"
    assert first.landed.url.path == second.get(COURSE).url.path == COURSE


def test_a_class_that_arrives_at_once_makes_one_course_and_one_assignment(campus):
    campus.launch("prof", "l1", "c2")
    campus.platform.roles |= {f"s{n}": [LEARNER] for n in range(4)}
    campus.platform.links["l2"] = {"title": "Lab", "custom": {"exercise": "hidato"}}
    with ThreadPoolExecutor(4) as threads:
        landed = set(
            threads.map(lambda n: campus.launch(f"s{n}", "l2", "c3").landed.url.path, range(4))
        )
    assert landed == {"/courses/cs-1-3/assignments/lab"} and len(campus.all(Course.id)) == 5


def test_a_copied_course_gets_its_own_assignment_once_its_owner_has_opened_it(campus):
    campus.send("ann", DOUBLE)
    campus["admin"].form(f"{WORK}/settings", title="T", published="on", attempt_limit="3")
    assert "must open it once" in text_of(campus.launch("ann", "l1", "c2", status=409).landed)
    campus.platform.roles["bob"] = [INSTRUCTOR]
    assert "has no exercise yet" in text_of(campus.launch("bob", "l1", "c2").landed)
    campus.launch("prof", "l1", "c2")
    ann = campus.launch("ann", "l1", "c2")
    assert ann.landed.url.path == "/courses/cs-1-2/assignments/test"
    assert "0 of 3 used" in text_of(ann.landed) and len(campus.all(Submission.id)) == 1
    ann.read(WORK, 404)
    assert campus.deliver() == {"ann": 10} and campus.platform.gradebook("c2-l1") == {}


@on_canvas
def test_a_bare_link_is_set_up_by_an_instructor_and_a_link_can_be_picked_anew(campus):
    campus.send("ann", DOUBLE)
    prof = campus.launch("prof", "bare")
    prof.form(prof.landed.url.path, ticket=field(prof.landed, "ticket"), existing="test")
    assert "10 / 10" in text_of(campus.launch("ann", "bare").landed)
    campus.platform.links["l1"] = campus.pick(title="Second", existing="test") | {
        "custom": {"exercise": "hidato"},
        "title": "Other",
    }
    assert campus.launch("ann").landed.url.path == f"{COURSE}/assignments/other"
    elsewhere = campus["prof"].get(
        "/lti/courses/cs/choose", params={"ticket": field(prof.landed, "ticket")}
    )
    assert "for another course" in elsewhere.text


@on_canvas
def test_either_side_can_change_its_keys(campus, monkeypatch):
    def published():
        return [key["kid"] for key in campus.visitor().get("/lti/keys").json()["keys"]]

    cached = campus.visitor().get("/lti/keys").json()
    campus.platform.tool_keys, [first, second] = lambda: cached, published()
    assert set(cached["keys"][0]) == {"kid", "kty", "n", "e", "alg", "use"}
    campus["admin"].form("/admin/platforms/rotate")
    campus.pick(existing="test")  # checked against the set from before
    campus["admin"].form("/admin/platforms/rotate")
    assert published()[0] == second and first not in published()
    campus.platform.key = "second"
    campus.launch("ann", status=400)
    later = time.monotonic() + 1001
    monkeypatch.setattr(client.time, "monotonic", lambda: later)
    campus.launch("ann")


@pytest.mark.parametrize("flavour", ["canvas", "moodle"])
def test_a_platform_registers_itself_once_for_each_invitation(lite, doubling_suite, flavour):
    campus = Campus(lite.database, doubling_suite, flavour)
    page = campus["admin"].post("/admin/platforms/invite", data={"csrf": campus["admin"].csrf})
    invitation, visitor = re.search(r"/lti/register/[\w.-]+", page.text)[0], campus.visitor()
    assert page.request.method == "GET"  # so that a reload makes no second one
    with campus.platform as platform:
        told = {
            "openid_configuration": f"{platform.url}/configuration",
            "registration_token": "once",
        }
        assert "Register" in visitor.get(invitation, params=told).text
        visitor.form(invitation[:-4], status=422, **told)
        assert "401" in visitor.form(invitation, status=422, **told | {"registration_token": "no"})
        assert "client id tool" in visitor.form(invitation, **told)
        assert "has been used" in visitor.form(invitation, status=422, **told)
        assert campus.all(Platform.deployments) == [["d1"]] and campus.pick()["title"] == "Test"
        campus.send("ann", DOUBLE)
        assert campus.deliver() == {"ann": 10} and campus.all(Platform.audience) == [""]
        admin = campus["admin"]
        assert "registered already" in admin.form(
            "/admin/platforms/0", status=422, **platform.facts
        )
        plain = platform.facts | {"keys_url": "http://platform.test/keys"}
        assert "not an https://" in admin.form("/admin/platforms/1", status=422, **plain)
        admin.form("/admin/platforms/1", **platform.facts | {"deployments": ""})
        campus.launch("ann", status=400)


def test_a_platform_can_be_deleted_and_its_courses_go_on_without_it(campus):
    admin, deletion = campus["admin"], "/admin/platforms/1/delete"
    admin.form(f"{WORK}/settings", title="T", published="on", late_penalty="100")
    campus.platform.variables["ann"] = {DUE: "2020-01-01T00:00:00Z"}
    campus.send("ann", DOUBLE)
    collect(campus.database)
    bob = campus.launch("bob", "menu", **NO_COLUMN)
    assert "by its own link" in bob.read(WORK)
    page = admin.read("/admin/platforms")
    assert "It has 1 course here" in page and "still lack 1 score" in page
    assert "type its name" in admin.form(deletion, status=422, confirmation="another")
    campus["prof"].form(deletion, status=403, confirmation=campus.platform.flavour)
    campus.launch("ann")

    assert "is deleted" in admin.form(deletion, confirmation=campus.platform.flavour)
    assert campus.all(Platform.id) == [] and campus.deliver() == {}
    refused = campus.visitor().post("/lti/login", data=campus.platform.click("ann"))
    assert "no platform is registered" in refused.text
    bob.form(WORK, code=DOUBLE)
    campus.grade()
    kept = results(campus.database, parse_address("cs-1/test"))
    assert [each.standing.score for each in kept] == [0, 10]  # Ann's is late, as it was
    assert "deleted already" in admin.form(deletion, status=422, confirmation="again")
