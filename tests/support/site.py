"""The web service in this process, on a course with one person in each role."""

import atexit
import contextlib
import copy
import functools
import html
import re

import pytest
from anyio.from_thread import start_blocking_portal
from fastapi.testclient import TestClient
from sqlalchemy import event, select, update
from starlette.datastructures import State

from grader.courses import submitting
from grader.courses.assignments import assign, find_assignment, find_course, parse_address
from grader.courses.class_results import results
from grader.dispatch import Dispatcher
from grader.exercises.building import build_suite
from grader.jobs import checks, leases
from grader.jobs.slot import Slot
from grader.people import administrators, credentials, enrolments, roster
from grader.people.roster_changes import Entry
from grader.regrading.lifecycle import advance_all
from grader.sandbox.protocol import Tier
from grader.settings import Settings
from grader.store.database import Database, now
from grader.store.models import Assignment, Check, Enrolment, HelpRequest, Job, Role
from grader.web.app import create_app
from grader.web.service import Service
from tests.support.databases import new_sqlite
from tests.support.samples import doubling

COURSE = "/courses/cs"
WORK = f"{COURSE}/assignments/double"
API = f"/api/v1{WORK}"
ADDRESS = parse_address("cs/double")
EXERCISE = doubling(
    checker="""
    @checker("double")
    def ok(answer, n):
        if answer == "boom":
            raise OSError("oops")
        return answer == 2 * n
    """
)
WRONG = "def double(n): return n"
BOOM = "def double(n): return 'boom'"
ROSTERS = {
    "cs": {"ann": "student", "bob": "student", "ta": "assistant", "prof": "instructor"},
    "other": {"stranger": "instructor"},
}


def routes(app):
    """Method, path and name, however deeply the routers are nested."""
    pending = list(app.routes)
    while pending:
        route = pending.pop()
        if inner := getattr(route, "original_router", None):
            pending += inner.routes
        elif route.name not in ("static", "openapi"):
            yield from ((method, route.path, route.name) for method in route.methods)


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


@contextlib.contextmanager
def statements_of(site):
    seen = []

    def note(connection, cursor, statement, *_):
        seen.append(statement)

    event.listen(site.database.engine, "before_cursor_execute", note)
    yield seen
    event.remove(site.database.engine, "before_cursor_execute", note)


@functools.cache
def _first_app():
    return create_app(None)


def app_for(service):
    """An app with its own state and gate. The routes, which are slow to build, are shared."""
    app = copy.copy(_first_app())
    app.state = State({"service": service, "paths": app.state.paths})
    return app


@functools.cache
def _warm_slot():
    slot = Slot(None, Tier.LANDLOCK, 30)
    atexit.register(slot.close)
    return slot


def slot_for(database):
    """All sites share one, so that its sandbox and its judges start once."""
    slot = _warm_slot()
    slot._database = database
    return slot


@functools.cache
def _event_loop():
    """One for all requests, as a server has. The client would start a loop and threads for each."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(start_blocking_portal())


class Visitor(TestClient):
    csrf = ""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.portal = _event_loop()

    def sign_in(self, link):
        self.post(link)
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.get("/sign-in").text)[1]
        return self

    def form(self, path, files=None, status=200, **fields):
        """Posts a form, and gives the text of the page that follows."""
        response = self.post(path, data={"csrf": self.csrf} | fields, files=files)
        assert response.status_code == status, text_of(response)
        return text_of(response)

    def read(self, path, status=200):
        response = self.get(path)
        assert response.status_code == status, text_of(response)
        return text_of(response)


def add_courses(database, suite):
    for slug, members in ROSTERS.items():
        assign(database, parse_address(f"{slug}/double"), EXERCISE, suite)
        entries = [
            Entry(name, name.title(), f"{name}@example.org", Role(role))
            for name, role in members.items()
        ]
        with database.writing() as session:
            roster.enrol(session, find_course(session, slug), entries, None)


class Site:
    def __init__(self, database, suite, url="http://testserver", **settings):
        self.database, self._visitors = database, {}
        self.service = Service(Settings(**settings), database, Dispatcher(""), url)
        self.app = app_for(self.service)
        if suite:  # else the database is a copy of one that has them
            add_courses(database, suite)

    def id(self, name):
        with self.database.writing() as session:
            if name == "admin":
                return administrators.first_administrator(session).id
            listed = select(Enrolment.person_id).filter_by(student=name).order_by(Enrolment.id)
            return session.scalar(listed)

    def visitor(self):
        return Visitor(self.app, self.service.url)

    def link(self, name):
        """The path of a new sign-in link for that person."""
        person_id = self.id(name)
        with self.database.writing() as session:
            return f"/sign-in/{credentials.issue_link(session, person_id, None)}"

    def __getitem__(self, name):
        """That person's browser, signed in."""
        if name not in self._visitors:
            self._visitors[name] = self.visitor().sign_in(self.link(name))
        return self._visitors[name]

    def program(self, course="cs"):
        """A client with an API token."""
        owner = self.id("prof")
        with self.database.writing() as session:
            secret = credentials.issue_token(session, owner, find_course(session, course).id, "t")
        return Visitor(self.app, headers={"Authorization": f"Bearer {secret}"})

    def set(self, **terms):
        with self.database.writing() as session:
            id_ = find_assignment(session, ADDRESS).id
            session.execute(update(Assignment).filter_by(id=id_).values(**terms))

    def grade(self):
        self.grade_submissions()
        advance_all(self.database)
        self.check()

    def grade_submissions(self):
        while leases.backlog(self.database) or leases.due(self.database, HelpRequest):
            with self.database.writing() as session:
                session.execute(update(Job).values(due_at=now(session)))
            slot_for(self.database).grade_next()

    def check(self):
        while leases.due(self.database, Check):
            checks.check_next(self.database, Tier.LANDLOCK, 30)

    def hand_in(self, name, code):
        self[name].form(WORK, code=code)
        self.grade()
        return self[name].read(WORK)

    def hand_in_at(self, name, code, moment):
        with self.database.writing() as session:
            assignment = find_assignment(session, ADDRESS)
            member = enrolments.find_member(session, assignment.course_id, name)
            submitting.hand_in(session, assignment, member, "a.py", code.encode(), moment)
        self.grade()

    def scores(self):
        return {result.student: result.standing.score for result in results(self.database, ADDRESS)}

    def all(self, column):
        with self.database.reading() as session:
            return session.scalars(select(column)).all()

    def page_of(self, name):
        return f"{WORK}/students/{self.id(name)}"


@pytest.fixture(scope="session")
def doubling_suite(sandbox):
    return build_suite(sandbox, EXERCISE)


@pytest.fixture(scope="session")
def with_courses(doubling_suite, tmp_path_factory):
    """The `fill` for a new database, after which a `Site` needs no suite."""
    fill = functools.partial(add_courses, suite=doubling_suite)
    # The original is made now, before any test has set the clock.
    new_sqlite(tmp_path_factory.mktemp("courses") / "first.db", fill)
    return fill


@pytest.fixture
def site(database, with_courses):
    """On SQLite and on PostgreSQL."""
    return Site(database, None)


@pytest.fixture
def lite(tmp_path, with_courses):
    """On SQLite alone, for what does not depend on the database."""
    with Database(new_sqlite(tmp_path / "lite.db", with_courses)) as database:
        yield Site(database, None)
