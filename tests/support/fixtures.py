import contextlib
from textwrap import dedent

import pytest

from grader.exercises.building import build_suite
from grader.exercises.exercise import load_exercise, locate
from grader.judging.judge import Judge
from grader.sandbox.launcher import Sandbox
from grader.store.database import Database
from tests.support import servers
from tests.support.command import Command
from tests.support.databases import new_postgresql, new_sqlite
from tests.support.once import shared_suite


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def suite_cache(tmp_path_factory, worker_id):
    """One for the whole run: the folders of xdist's workers lie side by side."""
    own = tmp_path_factory.getbasetemp()
    return (own if worker_id == "master" else own.parent) / "suites"


def _judging(judge):
    return lambda source: judge.judge(
        source if isinstance(source, bytes) else dedent(source).encode()
    )


@pytest.fixture(scope="session")
def hidato_suite(sandbox, suite_cache):
    return shared_suite(sandbox, load_exercise(locate("hidato")), suite_cache)


@pytest.fixture(scope="session")
def hidato(sandbox, hidato_suite):
    """Gives a source's verdict."""
    with Judge(sandbox, load_exercise(locate("hidato")), hidato_suite, strict=True) as judge:
        yield _judging(judge)


@pytest.fixture
def judge_for(sandbox):
    """Takes an exercise, and gives a function from source to verdict."""
    with contextlib.ExitStack() as stack:

        def make(exercise, strict=True):
            judge = Judge(sandbox, exercise, build_suite(sandbox, exercise), strict)
            return _judging(stack.enter_context(judge))

        yield make


@pytest.fixture
def grader(tmp_path, suite_cache):
    return Command(tmp_path, suite_cache)


@pytest.fixture(scope="session")
def postgresql():
    with servers.PostgreSQL() as server:
        yield server


@pytest.fixture
def redis():
    with servers.Redis() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    """Of an empty database. It has its tables already if the test also asks for `database`.

    If it asks for `site`, the site's courses are there too.
    """
    with_courses = {"site", "with_courses"} <= set(request.fixturenames)
    fill = request.getfixturevalue("with_courses") if with_courses else None
    with_tables, path = "database" in request.fixturenames, tmp_path / "grader.db"
    if request.param == "sqlite":
        return new_sqlite(path, fill) if with_tables else f"sqlite:///{path}"
    server = request.getfixturevalue("postgresql")
    url = new_postgresql(server, fill) if with_tables else server.new_database()
    request.addfinalizer(lambda: server.discard(url))
    return url


@pytest.fixture
def database(database_url):
    with Database(database_url) as database:
        yield database
