"""What a release stored opens whole, and can be worked with, in today's code."""

import re
from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import MetaData, create_engine, make_url, select, text, update

from grader.courses.assignments import parse_address
from grader.courses.class_results import results
from grader.people import credentials
from grader.store.database import Database, now
from grader.store.models import Credential, Enrolment, Regrade, Role, Submission
from tests.released.opening import ReleasedSite, restore
from tests.support.platform import Platform
from tests.support.samples import DOUBLE
from tests.support.site import text_of

SIZES = "/courses/cs/assignments/sizes"
SOLUTION = """\
def size(n):
    return n if n > 0 else -n

def distance(a, b):
    return size(b - a)
"""


@pytest.fixture
def released(database_url):
    answers = restore(database_url)
    with Database(database_url) as database:
        yield ReleasedSite(database, answers)


def scores(site, address="cs/sizes"):
    return {r.student: r.standing.score for r in results(site.database, parse_address(address))}


def released_scores(site, address="cs/sizes"):
    return {row["student"]: row["score"] for row in site.answers["results"][address]}


def rows_of(connection, tables):
    return {t.name: Counter(map(repr, connection.execute(select(t)))) for t in tables}


def test_the_migrations_keep_every_row_and_value(database_url):
    answers, url = restore(database_url), make_url(database_url)
    engine = create_engine(url.set(drivername="postgresql+psycopg") if url.host else url)
    (schema := MetaData()).reflect(engine)
    tables = [schema.tables[name] for name in answers["rows"]]
    with engine.connect() as connection:
        before = rows_of(connection, tables)
    Database(database_url).close()
    with engine.connect() as connection:
        after = rows_of(connection, tables)
    engine.dispose()
    assert {name: rows.total() for name, rows in before.items()} == answers["rows"]
    assert after == before


def as_released(today, then):
    """Today's JSON without the fields that it has gained. Wording may be improved."""
    if isinstance(then, dict) and isinstance(today, dict):
        kept = {key: as_released(today[key], value) for key, value in then.items()}
        if kept.get("text"):
            kept["text"] = then["text"]
        return kept
    if isinstance(then, list) and isinstance(today, list):
        return [as_released(a, b) for a, b in zip(today, then, strict=True)]
    return today


@pytest.mark.slow
def test_results_are_what_the_release_said(released, grader, database_url):
    for address, then in released.answers["results"].items():
        assert scores(released, address) == released_scores(released, address)
        if address.startswith("cs/") and then:
            today = grader.json("results", address, GRADER_DATABASE_URL=database_url)
            assert as_released(today, then) == then


def test_its_tokens_links_and_sessions_still_open(released):
    with released.database.writing() as session:
        expiring = update(Credential).where(Credential.expires_at.is_not(None))
        session.execute(expiring.values(expires_at=now(session) + timedelta(days=1)))
    token = {"Authorization": f"Bearer {released.answers['token']}"}
    listed = released.visitor().get(f"/api/v1{SIZES}/results", headers=token).json()["results"]
    graded = {row["student"]: row["score"] for row in listed if row["attempts"]}
    assert graded == released_scores(released)
    by_link = released.visitor().sign_in(f"/sign-in/{released.answers['link']}")
    by_session = released.visitor()
    by_session.cookies["grader_session"] = released.answers["session"]
    for browser in (by_link, by_session):
        assert "10 / 10" in browser.read(SIZES)


def browse(browser, start, language):
    """Follows every link within the site. Gives each page's text, by its path."""
    pages, waiting = {}, [start]
    while waiting:
        if (path := waiting.pop()) not in pages:
            response = browser.get(path, headers={"Accept-Language": language})
            # A draft has no scores to export, and says so.
            assert response.status_code == 200 or "/export" in path, (path, text_of(response))
            pages[path] = text_of(response)
            waiting += re.findall(r'<a [^>]*href="(/(?:courses|admin)[^"#?]*)', response.text)
    return pages


def browser_of(site, member):
    with site.database.writing() as session:
        secret = credentials.issue_link(session, member.person_id, member.course_id)
    return site.visitor().sign_in(f"/sign-in/{secret}")


@pytest.mark.slow
def test_every_page_shows_for_students_in_both_languages(released):
    seen = {}
    with released.database.reading() as session:
        students = session.scalars(select(Enrolment).filter_by(role=Role.STUDENT)).all()
    submitters = set(released.all(Submission.person_id))
    for member in (each for each in students if each.person_id in submitters):
        browser = browser_of(released, member)
        for language in ("en", "nl"):
            pages = browse(browser, "/", language)
            seen[member.student, language] = " ".join(pages.values())
    assert "A size is never negative." in seen["bob", "en"]
    assert "Een grootte is nooit negatief." in seen["bob", "nl"]
    assert "Try a negative number." in seen["bob", "en"]
    assert "Look at this line." in seen["ann", "nl"]
    assert "Explained it aloud" in seen["raises", "en"]


@pytest.mark.slow
def test_every_page_shows_for_staff(released):
    """Their own pages are in English only, and the one on which they try an exercise is not."""
    pages = browse(released["admin"], "/", "en")
    assert "Try a negative number." in released["ta"].read(f"{SIZES}/review?function=size")
    assert "Explained it aloud" in pages[f"{SIZES}/students/{released.id('raises')}"]
    assert "always answering 0" in pages["/courses/cs/assignments/draft/exercise"]
    assert {f"{SIZES}/regrades/1", "/courses/cs-1/assignments/test/gradebook"} <= pages.keys()
    for person_id in set(released.all(Enrolment.person_id)):
        released["admin"].read(f"/admin/people/{person_id}")
        assert released["admin"].get(f"/admin/people/{person_id}/export.json").json()["people"]
    assert released["prof"].get(SIZES, headers={"Accept-Language": "nl"}).status_code == 200


@pytest.mark.slow
def test_it_takes_submissions_and_a_regrade_that_is_applied_and_undone(released):
    prof, before = released["prof"], released_scores(released)
    released["endless"].form(SIZES, code=SOLUTION)
    released.grade()
    assert "size" in released["endless"].read(SIZES)
    [mended] = results(released.database, parse_address("cs/sizes"), "endless")
    assert [attempt.score for attempt in mended.attempts] == [6, 10]
    assert scores(released) == before  # it is too late to count

    prof.form(f"{SIZES}/regrades")
    released.grade()
    regrade = f"{SIZES}/regrades/{max(released.all(Regrade.id))}"
    prof.form(regrade, decision="apply", never_lower="on")
    released.grade()
    assert sorted(released.all(Regrade.state)) == ["applied"] * 3
    assert scores(released) == before
    prof.form(regrade, decision="undo")
    released.grade()
    assert sorted(released.all(Regrade.state)) == ["applied", "applied", "undone"]
    assert scores(released) == before


def test_the_releases_own_regrade_can_be_undone(released):
    [lowered] = [who for who, score in scores(released, "cs/double").items() if "4822" in who]
    assert scores(released, "cs/double")[lowered] == 0
    released["prof"].form("/courses/cs/assignments/double/regrades/2", decision="undo")
    released.grade()
    assert scores(released, "cs/double") == released_scores(released, "cs/double") | {lowered: 10}


@pytest.mark.slow
def test_its_platform_launches_the_same_people_and_gets_their_new_scores(released):
    people = released.all(Enrolment.person_id)
    keys = released.visitor().get("/lti/keys").json()
    with Platform("canvas", released.service.url, lambda: keys) as released.platform:
        addresses = {
            "platforms": ("issuer", "login_url", "token_url", "keys_url"),
            "identities": ("issuer",),
            "contexts": ("roster_url",),
            "links": ("column_url",),
        }
        with released.database.writing() as session:
            for table, columns in addresses.items():
                for column in columns:
                    change = text(f"UPDATE {table} SET {column} = replace({column}, :old, :new)")
                    moved = {"old": "https://platform.invalid", "new": released.platform.url}
                    session.execute(change, moved)
        released.platform.links["l1"] = {"custom": {"assignment": "cs-1/test"}}
        released.send("bob", DOUBLE)
        assert released.deliver()["bob"] == 10
    assert sorted(released.all(Enrolment.person_id)) == sorted(people)
    assert set(scores(released, "cs-1/test").values()) == {10}
