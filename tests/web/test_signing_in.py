"""Links, how far they reach, and the mail that carries them."""

import csv
import email
import email.policy
import re
from datetime import UTC, datetime

import httpx
import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect
from sqlalchemy import update

from grader.store.models import Credential
from tests.support.browser import serving
from tests.support.servers import eventually, free_port
from tests.support.site import API, COURSE, WORK, Site

PEOPLE = f"{COURSE}/people"


def link_in(text):
    return re.search(r"/sign-in/\w{48}", text)[0]


def issue(site, staff, name, course=COURSE):
    fields = {"csrf": site[staff].csrf, "person": site.id(name)}
    return link_in(site[staff].post(f"{course}/people/link", data=fields).text)


def test_a_link_is_spent_by_its_button_alone_and_once(site):
    link, ann = issue(site, "ta", "ann"), site.visitor()
    for _ in range(2):
        assert "Welcome, Ann" in site.visitor().read(link)
    cookie = ann.post(link, follow_redirects=False).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert "Your code" in ann.read(WORK)
    assert "used, or has expired" in site.visitor().form(link, status=410)
    assert not {link[-48:], ann.cookies["grader_session"]} & set(site.all(Credential.hash))


def test_links_and_sessions_expire_and_signing_out_ends_a_session(site):
    link, stolen = issue(site, "ta", "ann"), site.visitor()
    stolen.cookies.update(site["bob"].cookies)
    site["bob"].form("/sign-out")
    assert stolen.get(WORK).url.path == "/sign-in"
    with site.database.writing() as session:
        session.execute(update(Credential).values(expires_at=datetime.now(UTC)))
    site.visitor().form(link, status=410)
    assert site["ta"].get(WORK).url.path == "/sign-in"


@pytest.mark.slow
def test_a_link_from_one_course_opens_no_other_and_makes_no_administrator(lite):
    lite["admin"].post(
        "/admin/administrators", data={"csrf": lite["admin"].csrf, "email": "prof@example.org"}
    )
    assert "Administrators" in lite["prof"].read("/admin")
    lite["stranger"].form("/courses/other/people/add", student_id="prof")
    posing = lite.visitor().sign_in(issue(lite, "stranger", "prof", "/courses/other"))
    posing.read("/courses/other")
    posing.read(COURSE, 404)
    posing.read("/admin", 403)


@pytest.mark.slow
def test_links_from_two_courses_add_up_in_one_browser(lite):
    lite["stranger"].form("/courses/other/people/add", student_id="ann")
    ann = lite.visitor().sign_in(issue(lite, "stranger", "ann", "/courses/other"))
    ann.sign_in(issue(lite, "prof", "ann"))
    assert re.findall(r'href="/courses/(\w+)"', ann.get("/").text) == ["cs", "other"]


def test_an_assistant_gains_nothing_by_issuing_links(lite):
    lite["ta"].form(f"{PEOPLE}/link", person=lite.id("prof"), status=403)
    table = lite["ta"].post(f"{PEOPLE}/links", data={"csrf": lite["ta"].csrf}).text
    rows = list(csv.DictReader(table.lstrip("\ufeff").splitlines()))
    assert [row["student"] for row in rows] == ["ann", "bob"]
    posing = lite.visitor().sign_in(rows[0]["link"])
    lite["prof"].form(f"{PEOPLE}/add", student_id="ann", role="instructor")
    assert posing.get(f"{COURSE}/settings").url.path == "/sign-in"


@pytest.mark.slow
def test_a_token_is_shown_once_stored_hashed_and_revocable(site):
    prof = site["prof"]
    page = prof.post(f"{COURSE}/tokens", data={"csrf": prof.csrf, "purpose": "Portal"}).text
    secret, id_ = re.search(r"grader_\w{48}", page)[0], re.search(r'"token" value="(\d+)', page)[1]
    bearer = {"Authorization": f"Bearer {secret}"}
    assert secret not in prof.get(f"{COURSE}/settings").text + "".join(site.all(Credential.hash))
    site["stranger"].form("/courses/other/tokens/revoke", token=id_)
    assert site.visitor().get(f"{API}/results", headers=bearer).status_code == 200
    prof.form(f"{COURSE}/tokens/revoke", token=id_)
    assert site.visitor().get(f"{API}/results", headers=bearer).status_code == 401


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mail_server():
    """Its address, and the letters that it has received."""
    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    yield f"smtp://127.0.0.1:{server.port}", inbox
    server.stop()


@pytest.fixture
def mailing(database, doubling_suite, mail_server):
    smtp_url, inbox = mail_server
    urls = {"smtp_url": smtp_url, "public_url": "http://grader.example.org"}
    return Site(database, doubling_suite, **urls), inbox


@pytest.mark.slow
def test_from_asking_for_a_link_to_signing_in_with_real_servers(
    lite, mail_server, grader, open_browser
):
    smtp_url, inbox = mail_server
    port = free_port()
    lite["prof"].form(f"{PEOPLE}/add", student_id="z", name="Zoë", email="zoe@example.org")
    grader.env["GRADER_DATABASE_URL"] = str(lite.database.engine.url)
    grader.env["GRADER_SMTP_URL"] = smtp_url
    grader.env["GRADER_PUBLIC_URL"] = f"http://localhost:{port}"
    with serving(grader, "--port", str(port)):
        page = open_browser(f"http://localhost:{port}{WORK}", locale="nl-BE")
        page.get_by_label("E-mailadres").fill("Zoe@example.org")
        page.get_by_role("button", name="Mail me een link").click()
        expect(page.get_by_text("is er een link onderweg")).to_be_visible()
        [letter] = eventually(lambda: inbox)
        assert (letter["To"], letter["Subject"]) == ("zoe@example.org", "Je aanmeldlink")
        assert letter.get_content().startswith("Dag Zoë,")
        link = re.search(r"http\S+", letter.get_content())[0]
        assert httpx.get(link).status_code == 200  # as a mail scanner would
        page.goto(link)
        page.get_by_role("button", name="Aanmelden").click()
        expect(page.get_by_role("list", name="Opdrachten")).to_be_visible()
        expect(page.get_by_role("banner")).to_contain_text("Zoë")
        assert httpx.get(link).status_code == 410


@pytest.mark.slow
def test_someone_on_the_roster_gets_a_link_by_mail_and_nobody_learns_who_is(mailing):
    site, inbox = mailing
    answers = {
        site.visitor().form("/sign-in", email=f" {name}@Example.org") for name in ("ANN", "x")
    }
    [letter] = inbox
    assert len(answers) == 1 and letter["To"] == "ann@example.org"
    assert "http://grader.example.org/sign-in/" in letter.get_content()
    assert "Your code" in site.visitor().sign_in(link_in(letter.get_content())).read(WORK)
    for _ in range(9):
        site.visitor().form("/sign-in", email="bob@example.org")
    assert len(inbox) == 1 + 5


def test_an_address_opens_only_the_courses_that_vouch_for_it(mailing):
    site, inbox = mailing
    site["stranger"].form("/courses/other/people/add", student_id="prof", email="own@example.org")
    site.visitor().form("/sign-in", email="own@example.org")
    posing = site.visitor().sign_in(link_in(inbox[0].get_content()))
    posing.read("/courses/other")
    posing.read(COURSE, 404)


def test_staff_mail_the_whole_roster(mailing):
    site, inbox = mailing
    assert "Mailing 2 links" in site["ta"].form(f"{PEOPLE}/links", mail="yes")
    assert [letter["To"] for letter in inbox] == ["ann@example.org", "bob@example.org"]


def test_a_mail_that_was_not_sent_costs_no_later_one(database, doubling_suite, caplog):
    site = Site(database, doubling_suite, smtp_url=f"smtp://127.0.0.1:{free_port()}")
    site.visitor().form("/sign-in", email="ann@example.org")
    assert site.all(Credential.id) == [] and "could not be mailed" in caplog.text
