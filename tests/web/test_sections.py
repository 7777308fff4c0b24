"""Sections: where they come from, their dates, their filter, and extra time for a whole course."""

from datetime import UTC, datetime

import pytest

from grader.exchange.rosters import read_roster
from grader.store.models import AuditEntry, Section
from tests.support.campus import on_canvas
from tests.support.samples import DOUBLE
from tests.support.sections import PEOPLE, add_sections, change
from tests.support.sets import WEEK, add_set
from tests.support.site import COURSE, WORK, WRONG, statements_of

DUE, TWO_DAYS_LATE = datetime(2020, 3, 1, 12, tzinfo=UTC), datetime(2020, 3, 3, tzinfo=UTC)


def placed(site, course="cs"):
    listed = site.program(course).get(PEOPLE.replace("/cs/", f"/{course}/")).json()["people"]
    return {each["name"]: each["sections"] for each in listed if each["sections"]}


@pytest.mark.parametrize(
    ("rows", "sections"),
    [
        ("id;Groep\n11;A\n11;B\n12;\n", [("A", "B"), ()]),
        ('id,Section\n11,"A, B, and C"\n12,A\n13,B|C\n', [("A", "B", "C"), ("A",), ("B", "C")]),
        ('id,Section\n11,"Mon, 10:00"\n12,Law and Art\n', [("Mon, 10:00",), ("Law and Art",)]),
        ("id,Group,SECTION\n11,team 1,A\n,,B\n", [("A",)]),
    ],
)
def test_a_roster_names_sections(rows, sections):
    assert [each.sections for each in read_roster(rows.encode()).entries] == sections


def test_a_new_roster_moves_people_and_an_empty_cell_does_not(site):
    def send(rows):
        return site["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", rows.encode())})

    assert "2 people updated" in send("student id,section\nann,Lab 1\nbob,lab  1\n")
    assert "1 person updated, 1 person unchanged" in send("student id,section\nann,Lab 2\nbob,\n")
    assert placed(site) == {"Ann": ["Lab 2"], "Bob": ["Lab 1"]}


def test_dates_follow_the_section_and_each_moved_score_is_in_the_trail(site):
    ids = add_sections(site)
    site.set(due_at=DUE, late_penalty=10)
    for name in ("ann", "bob"):
        site.hand_in_at(name, DOUBLE, TWO_DAYS_LATE)
    for name, day in (("A", 4), ("B", 2)):
        site["prof"].form(f"{WORK}/settings/sections/{ids[name]}", due_time=f"2020-03-0{day} 12:00")
    assert site.scores() == {"ann": 10, "bob": 9} and "4 Mar 2020" in site["ann"].read(WORK)
    change(site, "bob", sections=["B", "A"])
    assert site.scores()["bob"] == 10
    site["prof"].form(f"{COURSE}/sections/delete", section=ids["A"])
    assert site.scores() == {"ann": 8, "bob": 9}
    change(site, "ann", extra_days=1)
    site["prof"].form(f"{site.page_of('ann')}/extension", extra_days=1)
    moves = [each.after for each in site.all(AuditEntry) if each.person_id == site.id("ann")]
    assert list(filter(None, moves)) == [10, 8, 9, 10]
    assert "cannot close before" in site["prof"].form(
        f"{WORK}/settings/sections/{ids['B']}", closing_time="2020-02-01 12:00", status=422
    )


def test_a_section_opens_a_whole_set_in_its_own_time(lite):
    ids = add_sections(lite)
    add_set(lite)
    lite["prof"].form(f"{WEEK}/settings/sections/{ids['B']}", opening_time="2199-01-01 09:00")
    lite["ann"].form(f"{WEEK}.one", code=DOUBLE)
    lite["bob"].read(f"{WEEK}.one", 404)
    assert "2199" in lite["bob"].read(COURSE) and "2199" not in lite["ann"].read(COURSE)


def test_every_list_and_download_can_be_narrowed(lite):
    ids = add_sections(lite)
    add_set(lite)
    for name in ("ann", "bob"):
        lite.hand_in(name, WRONG)
        lite["prof"].form(f"{lite.page_of(name)}/extension", extra_days=1)
    pages = ["students", "review", "grades.csv", "gradebook/export"]
    paths = [f"{WORK}/{each}" for each in pages] + [f"{WEEK}/overview", f"{WEEK}/grades.csv"]
    for path in paths + [f"{COURSE}/{each}" for each in ("people", "history", "grades.csv")]:
        text = lite["prof"].read(f"{path}?section={ids['A']}")
        assert "Ann" in text and "Bob" not in text and "Bob" in lite["prof"].read(path), path
    narrowed = lite["prof"].get(f"{WORK}/grades.csv?section={ids['A']}")
    assert "cs-double-a-grades.csv" in narrowed.headers["content-disposition"]
    assert "1 of 1" in lite["prof"].read(f"{WORK}/overview?section={ids['A']}")


def test_the_edit_page_confines_an_assistant_and_lets_them_extend(lite):
    ids, extension = add_sections(lite), f"{lite.page_of('bob')}/extension"
    lite["ta"].form(extension, extra_days=1, status=403)
    rights = {f"section_{ids['B']}": "on", "confined": "on", "may_extend": "on"}
    lite["prof"].form(f"{COURSE}/people/{lite.id('ta')}/place", **rights)
    assert "extension is saved" in lite["ta"].form(extension, extra_days=1)
    lite["ta"].read(lite.page_of("ann"), 404)
    lite["prof"].form(f"{COURSE}/sections/delete", section=ids["B"])
    assert "you are in no section" in (page := lite["ta"].read(f"{WORK}/students"))
    assert "0 students" in page


@pytest.mark.slow
@on_canvas
def test_canvas_gives_sections_and_leaves_those_of_the_roster(campus):
    def launch(names):
        campus.platform.variables["ann"] = {"$com.instructure.User.sectionNames": names}
        campus.launch("ann")
        return placed(campus, "cs-1")["Ann"]

    assert launch('["Section 1, M-T", "Lab"]') == ["Lab", "Section 1, M-T"]
    people = {"people": [{"email": "ann@example.org", "sections": ["Honours"]}]}
    campus.program("cs-1").post("/api/v1/courses/cs-1/people", json=people).raise_for_status()
    assert launch('["Lab"]') == launch("$unknown.here") == ["Honours", "Lab"]
    assert len(campus.all(Section.id)) == 3


def test_no_page_asks_more_for_more_sections(lite):
    def counts():
        found = []
        for who, path in (("ann", COURSE), ("ann", WORK), ("prof", f"{COURSE}/people")):
            lite[who].read(path)
            with statements_of(lite) as seen:
                lite[who].read(path)
            found.append(len(seen))
        return found

    add_sections(lite)
    few = counts()
    change(lite, "ann", sections=[f"S{number}" for number in range(20)])
    assert counts() == few
