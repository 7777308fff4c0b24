"""Finding people, telling them apart, and appointing administrators."""

import re

import pytest
from sqlalchemy import select

from grader.errors import InputError
from grader.people import administrators, parting
from grader.store.database import Database
from grader.store.models import Credential, Enrolment, Submission
from tests.released.opening import ReleasedSite, restore
from tests.support.campus import Campus
from tests.support.databases import new_sqlite
from tests.support.samples import DOUBLE
from tests.support.site import API, COURSE, WRONG
from tests.web.test_privacy import everything


def person_named(site, name):
    with site.database.reading() as session:
        return session.scalars(select(Enrolment.person_id).filter_by(name=name)).one()


def joined(site):
    with site.database.reading() as session:
        found = parting.joined_in_error(session).values()
        return sorted([line.name for line, _ in memberships] for memberships in found)


@pytest.fixture
def released(database_url):
    """In it, two rosters that only numbered their rows have joined four people into two."""
    answers = restore(database_url)
    with Database(database_url) as database:
        yield ReleasedSite(database, answers)


def test_the_search_ignores_accents_and_tells_namesakes_apart(site):
    site["prof"].form(f"{COURSE}/people/add", student_id="2026010", name="Émile Noël")
    other = {"student_id": "2026011", "name": "Emile Noel", "email": "emile@example.org"}
    site["stranger"].form("/courses/other/people/add", **other)
    for search in ("emile noel", "NOËL émile"):
        found = site["admin"].read(f"/admin?q={search}")
        assert "cs: Émile Noël, 2026010" in found
        assert "other: Emile Noel, 2026011, emile@example.org" in found
    assert "Noël" not in site["admin"].read("/admin?q=2026011")
    assert "Nobody was found" in site["admin"].read("/admin?q=%25")


def test_the_search_minds_neither_the_kind_of_apostrophe_nor_a_comma(lite):
    lite["prof"].form(f"{COURSE}/people/add", student_id="2026010", name="Seán O\u2019Brien")
    assert "2026010" in lite["admin"].read("/admin?q=O'Brien, Sean")
    assert "Nobody was found" in lite["admin"].read("/admin?q=,")


def test_a_reload_after_appointing_makes_no_second_link(lite):
    admin = lite["admin"]
    shown = admin.post("/admin/administrators", data={"csrf": admin.csrf, "email": "a@example.org"})
    [link] = re.findall(r"/sign-in/\w{48}", shown.text)
    before = lite.all(Credential.id)
    assert shown.request.method == "GET" and link not in admin.get(shown.url).text
    assert lite.all(Credential.id) == before
    assert "Administrators" in lite.visitor().sign_in(link).read("/admin")


@pytest.mark.slow
def test_strangers_who_were_joined_are_found_and_parted_with_their_own_work(released):
    admin, both = released["admin"], person_named(released, "Alpha Example")
    assert joined(released) == [["Alpha Example", "Gamma Sample"], ["Beta Example", "Delta Sample"]]
    assert "disagree on who this is" in admin.read(f"/admin/people/{both}")
    results = admin.read("/courses/other/assignments/double/grades.csv")

    parted = admin.form(f"/admin/people/{both}/part", course="other")
    assert "Gamma Sample in other is now a person" in parted and "disagree" not in parted
    assert joined(released) == [["Beta Example", "Delta Sample"]]
    assert admin.read("/courses/other/assignments/double/grades.csv") == results
    gamma = person_named(released, "Gamma Sample")
    for person_id, own, other in ((both, "alpha", "gamma"), (gamma, "gamma", "alpha")):
        exported = admin.get(f"/admin/people/{person_id}/export.json").text.lower()
        assert f"# {own}" in exported and f"{own}@" in exported and other not in exported
    admin.form(f"/admin/people/{gamma}/part", course="other", status=422)

    admin.form(f"/admin/people/{both}/erase", confirmation="erase")
    assert gamma in released.all(Submission.person_id)
    assert admin.read("/courses/other/assignments/double/grades.csv") == results


@pytest.mark.slow
def test_parting_moves_the_name_the_grades_and_the_trail_and_ends_a_shared_session(lite):
    lite["stranger"].form("/courses/other/people/add", email="ann@example.org", name="Second")
    ann, own = lite.id("ann"), lite.page_of("ann")
    lite.hand_in("ann", WRONG)
    lite["ta"].form(f"{own}/comments", attempt=1, comment="a remark")
    lite["ta"].form(f"{own}/override", score="9", reason="a reason")
    lite["prof"].form(f"{own}/extension", extra_days="2")
    browser = lite["ann"]
    lite["admin"].form(f"/admin/people/{ann}/part", course="cs")
    left = lite["admin"].get(f"/admin/people/{ann}/export.json").json()
    assert {name for name, rows in left.items() if rows} <= {
        "people", "identities", "courses", "enrolments", "aliases", "audit_entries",
    }  # fmt: skip
    assert left["people"][0]["name"] == "Second" and "a reason" not in repr(left)
    assert lite.scores()["ann"] == 9 and lite.id("ann") != ann
    assert browser.get(COURSE).url.path == "/sign-in"


@pytest.mark.slow
def test_doctor_lists_those_who_may_be_two(released, database_url, grader):
    shown = " ".join(grader("doctor", GRADER_DATABASE_URL=database_url).stdout.split())
    page = f"/admin/people/{person_named(released, 'Alpha Example')}"
    assert "2 people may really be two" in shown
    assert f"{page}: Alpha Example (1) in cs; Gamma Sample (1) in other" in shown


@pytest.fixture
def twice(tmp_path, doubling_suite):
    """Una has work in two courses: by a roster in one, and by a launch in the other."""
    with Database(new_sqlite(tmp_path / "campus.db")) as database:
        campus = Campus(database, doubling_suite, "canvas")
        with campus.platform:
            campus.register()
            campus.pick()
            lis = "https://purl.imsglobal.org/spec/lti/claim/lis"
            claims = {lis: {"person_sourcedid": "2026010"}, "name": "Una Launched", "email": None}
            campus.send("ann", f"{DOUBLE}# by launch", **claims)
        campus["prof"].form(f"{COURSE}/people/add", student_id="2026010", name="Una Listed")
        work = {"student": "2026010", "source": f"{DOUBLE}# by roster"}
        campus.program().post(f"{API}/submissions", json=work).raise_for_status()
        yield campus


@pytest.mark.slow
def test_one_number_in_two_people_is_shown_and_both_are_exported_or_erased_if_asked(twice):
    admin = twice["admin"]
    listed, launched = person_named(twice, "Una Listed"), person_named(twice, "Una Launched")
    page, both = f"/admin/people/{listed}", {f"also_{launched}": "on"}
    assert "Also erase Una Launched" in admin.read(page)
    assert "Also erase Una Listed" in admin.read(f"/admin/people/{launched}")
    assert "by launch" not in admin.get(f"{page}/export.json").text
    exported = admin.get(f"{page}/export.json", params=both).text
    assert "by launch" in exported and "by roster" in exported

    unrelated = {f"also_{twice.id('bob')}": "on"}
    assert "these 2 people" in admin.form(
        f"{page}/erase", confirmation="erase", **both, **unrelated
    )
    assert not re.search(r"Una |2026010|# by", repr(everything(twice))) and twice.id("bob")


@pytest.mark.slow
def test_without_a_tick_only_one_is_erased(twice):
    page = f"/admin/people/{person_named(twice, 'Una Listed')}"
    twice["admin"].form(f"{page}/erase", confirmation="erase")
    left = repr(everything(twice))
    assert "# by launch" in left and "# by roster" not in left


def test_a_link_from_the_command_line_is_never_a_guess(lite):
    def holder(text):
        with lite.database.reading() as session:
            return administrators.only_person_known_as(session, text)

    lite.program().post(f"{API}/submissions", json={"student": "Jan", "source": DOUBLE})
    assert holder("jan") == person_named(lite, "Jan")
    assert holder("Bob@example.org") == lite.id("bob")
    for course in ("cs", "other"):
        path = f"/api/v1/courses/{course}/assignments/double/submissions"
        lite.program(course).post(path, json={"student": "7", "source": DOUBLE})
    with pytest.raises(InputError, match="2 people have the id or address 7"):
        holder("7")
