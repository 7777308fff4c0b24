"""The web service in this process, registered with a platform."""

import re

import httpx
import pytest
from sqlalchemy import update

from grader.lti.members import read_next_roster
from grader.lti.outbox import deliver_next
from grader.lti.scores import collect
from grader.store.database import Database, now
from grader.store.models import Delivery, Regrade, SigningKey
from tests.support.databases import new_postgresql, new_sqlite
from tests.support.platform import Platform, key_pair
from tests.support.samples import zipped
from tests.support.site import EXERCISE, Site, text_of

COURSE = "/courses/cs-1"
WORK = f"{COURSE}/assignments/test"
DUE = "$ResourceLink.submission.endDateTime"
NO_COLUMN = {"https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": None}

on_canvas = pytest.mark.parametrize("campus", ["canvas"], indirect=True)
on_moodle = pytest.mark.parametrize("campus", ["moodle"], indirect=True)


def field(response, name):
    return re.search(rf'name="{name}" value="([^"]+)"', response.text)[1]


class Campus(Site):
    def __init__(self, database, suite, flavour=None, url="https://testserver"):
        super().__init__(database, suite, url)
        with database.writing() as session:  # the service would take a while to make its own
            for kid in ("signing", "next"):
                session.add(SigningKey(kid=kid, pem=key_pair(kid)[1], created_at=now(session)))
        if flavour:  # else the test brings a platform of its own
            self.platform = Platform(flavour, self.service.url, self._public_keys)

    def _public_keys(self):
        return self.visitor().get("/lti/keys").json()

    def register(self):
        self["admin"].form("/admin/platforms/0", **self.platform.facts)

    def begin(self, user, *place, **claims):
        """A browser that has logged in, and the form that the platform would have it post."""
        browser, login = self.visitor(), self.platform.click(user, *place, **claims)
        sent_to = browser.post("/lti/login", data=login, follow_redirects=False).headers["location"]
        return browser, self.platform.authorise(dict(httpx.URL(sent_to).params))

    def launch(self, user, *place, status=200, **claims):
        browser, form = self.begin(user, *place, **claims)
        browser.landed = browser.post(
            "/lti/launch", data=form, headers={"Sec-Fetch-Site": "cross-site"}
        )
        assert browser.landed.status_code == status, text_of(browser.landed)
        browser.csrf = field(browser.landed, "csrf") if status == 200 else ""
        return browser

    def pick(self, files=None, **choice):
        prof = self.launch("prof", None)
        files = None if choice else {"zip": ("e.zip", zipped(files or EXERCISE.files))}
        data = {"csrf": prof.csrf, "ticket": field(prof.landed, "ticket")} | choice
        answer = prof.post(prof.landed.url.path, data=data, files=files)
        self.check()
        return_url = re.search(r'action="(http[^"]+)"', answer.text)[1]
        return self.platform.linked({"JWT": field(answer, "JWT")}, return_url)

    def send(self, user, code, *place, **claims):
        browser = self.launch(user, *place, **claims)
        browser.form(browser.landed.url.path, code=code)
        self.grade()
        return browser

    def regrade(self, exercise):
        """Prepares one, and gives the address at which it is applied and undone."""
        prof = self["admin"]
        prof.form(f"{WORK}/exercise", {"zip": ("e.zip", zipped(exercise.files))})
        self.check()
        prof.form(f"{WORK}/regrades", check=field(prof.get(f"{WORK}/regrades"), "check"))
        self.grade()
        return f"{WORK}/regrades/{max(self.all(Regrade.id))}"

    def deliver(self):
        """One pass of a worker's background tasks, without their waits."""
        read_next_roster(self.database, self.service.caller)
        while collect(self.database):
            pass
        with self.database.writing() as session:
            session.execute(update(Delivery).values(due_at=now(session)))
        while deliver_next(self.database, self.service.caller):
            pass
        return self.platform.gradebook()

    def page_of(self, name, work=WORK):
        listing = self["admin"].get(f"{work}/students", params={"q": name}).text
        return re.search(rf"{work}/students/\d+", listing)[0]


@pytest.fixture(params=["canvas", pytest.param("moodle", marks=pytest.mark.slow)])
def campus(request, tmp_path, with_courses):
    """With one link. Canvas is tried on SQLite, and Moodle on PostgreSQL."""
    if request.param == "moodle":
        server = request.getfixturevalue("postgresql")
        url = new_postgresql(server, with_courses)
        request.addfinalizer(lambda: server.discard(url))
    else:
        url = new_sqlite(tmp_path / "campus.db", with_courses)
    with Database(url) as database:
        campus = Campus(database, None, request.param)
        with campus.platform:
            campus.register()
            campus.pick()
            yield campus
