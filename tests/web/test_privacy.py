"""Exporting and erasing a person, and purging a course."""

import re

import pytest
from sqlalchemy import select

from grader.store.models import Base, Comment
from tests.support.samples import DOUBLE, ROOT
from tests.support.site import API, COURSE, WRONG


def everything(site):
    with site.database.reading() as session:
        return {name: session.execute(select(t)).all() for name, t in Base.metadata.tables.items()}


@pytest.fixture
def busy(site):
    site["prof"].form(f"{COURSE}/people/add", student_id="ann", name="Ann Private")
    site.program().post(
        f"{API}/submissions",
        json={"student": "ann", "source": f"{WRONG} # private code"},
        headers={"Idempotency-Key": "private key"},
    )
    site.hand_in("ann", DOUBLE)
    site.hand_in("bob", DOUBLE)
    own = site.page_of("ann")
    site["ta"].form(f"{own}/comments", attempt=1, comment="private remark")
    site["ta"].form(f"{own}/override", score="9", reason="private reason")
    site["prof"].form(f"{own}/extension", extra_days="2")
    return site


@pytest.mark.slow
def test_the_export_has_all_of_one_person_and_nothing_of_another(busy):
    response = busy["admin"].get(f"/admin/people/{busy.id('ann')}/export.json")
    for word in ("Ann Private", "private code", "private remark", "private reason", "private key"):
        assert word in response.text
    assert [len(response.json()[name]) for name in ("submissions", "verdicts", "extensions")] == [
        2,
        2,
        1,
    ]
    assert "bob" not in response.text and "hash" not in response.json()["credentials"][0]


@pytest.mark.slow
def test_erasing_leaves_nothing_of_the_person_and_all_of_the_others(busy):
    erase = f"/admin/people/{busy.id('ann')}/erase"
    busy["admin"].form(erase, confirmation="no", status=422)
    assert "private" in repr(everything(busy))
    busy["admin"].form(erase, confirmation="Erase")
    assert not re.search(r"(?i)private|\bann\b", repr(everything(busy)))
    assert busy.scores() == {"bob": 10}
    assert busy["ann"].get(COURSE).url.path == "/sign-in"


@pytest.mark.slow
def test_what_erased_staff_did_stays_without_their_name(busy):
    busy["admin"].form(f"/admin/people/{busy.id('ta')}/erase", confirmation="erase")
    assert (busy.all(Comment.author_id), busy.scores()["ann"]) == ([None], 9)
    own = f"/admin/people/{busy.id('admin')}/erase"
    assert "Another administrator" in busy["admin"].form(own, confirmation="erase", status=422)


@pytest.mark.slow
def test_purging_leaves_only_the_other_course(busy):
    busy["stranger"].form("/courses/other/people/add", student_id="bob", name="B.")
    busy["admin"].form("/admin/purge", course="cs", confirmation="other", status=422)
    busy["admin"].form("/admin/purge", course="cs", confirmation="cs")
    left = everything(busy)
    assert sorted(row.name for row in left["people"]) == ["Administrator", "B.", "Stranger"]
    assert "bob@" not in repr(left) and "stranger@" in repr(left["identities"])
    assert [len(left[name]) for name in ("courses", "rounds", "exercise_versions")] == [1, 1, 1]
    assert not any(
        left[name] for name in ("submissions", "sources", "verdicts", "jobs", "comments")
    )


def test_the_manual_lists_every_table():
    listed = re.findall(r"`(\w+)`", (ROOT / "docs/privacy.md").read_text())
    assert Base.metadata.tables.keys() <= set(listed)


@pytest.mark.slow
def test_someone_known_elsewhere_only_by_address_loses_their_number_in_a_purge(site):
    una = {"name": "Una", "email": "una@example.org"}
    site["prof"].form(f"{COURSE}/people/add", student_id="2026010", **una)
    site["stranger"].form("/courses/other/people/add", **una)
    person_id = site.id("2026010")
    site["admin"].form("/admin/purge", course="cs", confirmation="cs")
    left = everything(site)
    assert "2026010" not in repr(left)
    assert [row.key for row in left["identities"] if row.person_id == person_id] == [una["email"]]
