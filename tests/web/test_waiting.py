"""How a request that waits for a verdict comes to hear of it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.store.database import Database
from grader.web import waiting
from tests.support.samples import DOUBLE
from tests.support.servers import eventually
from tests.support.site import API, WRONG, Site

pytestmark = pytest.mark.slow

LISTENERS = "FROM pg_stat_activity WHERE datname = %s AND query LIKE 'LISTEN%%'"


@pytest.fixture
def site(postgresql, doubling_suite):
    with Database(postgresql.new_database()) as database:
        yield Site(database, doubling_suite)


def listeners(postgresql, site, column="pid"):
    with postgresql.connect() as connection:
        return connection.execute(
            f"SELECT {column} {LISTENERS}", [site.database.url.database]
        ).fetchall()


def waiter(postgresql, site, threads, source):
    """A request that has submitted, and for which the server now listens."""
    program = site.program()
    place = program.post(f"{API}/submissions", json={"student": "ann", "source": source})
    answer = threads.submit(program.get, place.headers["location"], params={"wait": 30})
    eventually(lambda: listeners(postgresql, site))
    return answer


def test_a_notice_alone_ends_the_wait(site, postgresql, monkeypatch):
    looks, look = [], waiting.awaited_job
    monkeypatch.setattr(waiting, "_FIRST_PAUSE", 60)
    monkeypatch.setattr(waiting, "awaited_job", lambda *a, **k: looks.append(k) or look(*a, **k))
    with ThreadPoolExecutor() as threads:
        answer = waiter(postgresql, site, threads, DOUBLE)
        site.grade()
        assert (answer.result().json()["score"], len(looks)) == (10, 1)


def test_a_lost_notice_only_delays_the_verdict_and_the_next_wait_listens_anew(site, postgresql):
    with ThreadPoolExecutor() as threads:
        answer = waiter(postgresql, site, threads, DOUBLE)
        listeners(postgresql, site, "pg_terminate_backend(pid)")
        eventually(lambda: not listeners(postgresql, site))
        site.grade()
        assert answer.result().json()["score"] == 10
        answer = waiter(postgresql, site, threads, WRONG)
        site.grade()
        assert answer.result().json()["score"] == 0


def test_the_server_stops_listening_once_nobody_waits(site, postgresql, monkeypatch):
    monkeypatch.setattr(waiting, "_LINGER_SECONDS", 0.05)
    with ThreadPoolExecutor() as threads:
        waiter(postgresql, site, threads, DOUBLE)
        site.grade()
    eventually(lambda: not listeners(postgresql, site))
