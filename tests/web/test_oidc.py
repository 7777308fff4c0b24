"""Signing in through a real OpenID Connect provider, on loopback."""

import contextlib
import re
import subprocess

import httpx
import pytest

from grader.store.database import Database
from grader.store.models import Enrolment, Person
from tests.support.databases import new_sqlite
from tests.support.samples import ROOT
from tests.support.servers import eventually, free_port
from tests.support.site import COURSE, Site, text_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def provider():
    if not (program := ROOT / ".venv/oidc/bin/oidc-provider-mock").exists():
        pytest.skip("run: make test")
    command = [program, "--port", str(port := free_port()), "--require-nonce", "true"]
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def answers():
        with contextlib.suppress(httpx.TransportError):
            return client.get("/.well-known/openid-configuration").is_success

    with (
        subprocess.Popen(command, **silent) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}") as client,
    ):
        try:
            eventually(answers)
            yield client
        finally:
            server.terminate()


@pytest.fixture
def university(request, provider, tmp_path, doubling_suite):
    settings = {"oidc_issuer": str(provider.base_url), "oidc_client_id": "grader"}
    settings |= {"oidc_client_secret": "s", **getattr(request, "param", {})}
    with Database(new_sqlite(tmp_path / "u.db")) as database:
        site = Site(database, doubling_suite, "http://localhost", **settings)
        site.provider = provider
        yield site


def answer_for(site, browser, **claims):
    """Where the provider sends the browser, once this account has signed in there."""
    site.provider.put("/users/u1", json=claims).raise_for_status()
    asked = browser.get("/oidc/start", follow_redirects=False).headers["location"]
    assert "code_challenge_method=S256" in asked
    return site.provider.post(asked, data={"sub": "u1"}).headers["location"]


def sign_in(site, **claims):
    browser = site.visitor()
    return browser, browser.get(answer_for(site, browser, **claims))


def test_a_verified_address_opens_its_own_courses_and_no_more(university):
    assert 'href="/oidc/start"' in university.visitor().get("/sign-in").text
    university["stranger"].form("/courses/other/people/add", student_id="1", email="x@example.org")
    ann = university.id("ann")
    with university.database.writing() as session:  # one person, under another address there
        session.query(Enrolment).filter_by(student="1").one().person_id = ann
        person = session.get(Person, ann)
        person.is_admin, person.admin_email = True, "root@example.org"
    browser, landed = sign_in(university, email="Ann@Example.org", email_verified=True)
    assert landed.url.path == COURSE
    browser.read("/courses/other", 404)
    browser.read("/admin", 403)


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"email": "new@example.org", "email_verified": True}, "No course here lists new@"),
        ({"email": "ann@example.org", "email_verified": False}, "did not confirm"),
        ({"email": "ann@example.org"}, "did not confirm"),
        ({"number": "ann"}, "did not confirm"),
    ],
)
def test_signing_in_enrols_nobody(university, claims, reason):
    people = university.all(Person.id)
    browser, landed = sign_in(university, **claims)
    assert landed.status_code == 403 and reason in text_of(landed)
    assert browser.get(COURSE).url.path == "/sign-in" and university.all(Person.id) == people


@pytest.mark.parametrize("university", [{"oidc_student_claim": "number"}], indirect=True)
def test_a_number_opens_a_students_place_and_never_staffs(university):
    assert sign_in(university, number="ANN")[1].url.path == COURSE
    assert sign_in(university, number="prof")[1].status_code == 403


@pytest.mark.parametrize("university", [{"oidc_trust_email": True}], indirect=True)
def test_an_address_of_several_people_gives_a_choice(university):
    with university.database.writing() as session:
        session.query(Enrolment).filter_by(student="stranger").one().email = "ann@example.org"
    assert sign_in(university, email="ann@example.org", email_verified=False)[1].status_code == 403
    browser, landed = sign_in(university, email="ann@example.org")
    assert "Ann cs" in text_of(landed) and "Stranger other" in text_of(landed)
    link = re.search(r'action="(/sign-in/\w+)"[^A]*>Stranger', landed.text.rpartition("Ann ")[2])[1]
    assert browser.post(link).url.path == "/courses/other"
    browser.read(COURSE, 404)


def test_an_answer_works_once_and_only_in_the_browser_that_asked(university):
    browser, victim = university.visitor(), university.visitor()
    answer = answer_for(university, browser, email="ann@example.org", email_verified=True)
    victim.get("/oidc/start", follow_redirects=False)
    assert victim.get(answer).status_code == 400
    kept = browser.cookies["grader_oidc"]
    assert browser.get(answer).url.path == COURSE
    assert victim.get(answer, headers={"Cookie": f"grader_oidc={kept}"}).status_code == 400

    answer = answer_for(university, browser, email="ann@example.org", email_verified=True)
    state, _, verifier = browser.cookies["grader_oidc"].split(".")
    other_nonce = {"Cookie": f"grader_oidc={state}.other.{verifier}"}
    assert "did not work" in text_of(victim.get(answer, headers=other_nonce))
