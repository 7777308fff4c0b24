"""What the API changes besides submissions: assignments, settings, people and adjustments."""

from base64 import b64encode

import pytest

from tests.support.samples import DOUBLE, zipped
from tests.support.sections import PEOPLE
from tests.support.site import API, COURSE, EXERCISE, WORK, WRONG

ALL = API.rpartition("/")[0]


def test_a_set_is_made_dated_published_and_deleted(site):
    program = site.program()
    new = {"name": "one", "set": "w1", "zip_base64": b64encode(zipped(EXERCISE.files)).decode()}
    assert program.post(ALL, json=new).json()["name"] == "w1.one"
    assert program.patch(f"{ALL}/w1/settings", json={"published": True}).status_code == 422
    site.check()
    times = {"due_at": "2199-03-01T23:59", "sections": {"A": {"due_at": "2199-03-02T10:00+01:00"}}}
    assert "no section" in program.patch(f"{ALL}/w1/settings", json=times).text
    program.patch(PEOPLE, json={"student": "bob", "sections": ["a"]}).raise_for_status()
    program.patch(f"{ALL}/w1/settings", json=times | {"published": True}).raise_for_status()
    saved = program.patch(f"{ALL}/w1/settings", json={"late_penalty": 5}).json()
    assert (saved["due_at"], saved["late_penalty"]) == ("2199-03-01T23:59:00Z", 5)
    assert saved["sections"]["a"]["due_at"] == "2199-03-02T09:00:00Z" and "policy" not in saved
    assert "its set, w1" in program.patch(f"{ALL}/w1.one/settings", json={"held": True}).text
    assert "1 Mar 2199" in site["ann"].read(f"{COURSE}/assignments/w1.one")
    assert program.delete(f"{ALL}/w1", params={"confirm": "w"}).status_code == 422
    assert program.delete(f"{ALL}/w1", params={"confirm": "w1"}).status_code == 204
    assert [each["name"] for each in program.get(ALL).json()["assignments"]] == ["double"]


@pytest.mark.parametrize(
    "change", [{"titel": "x"}, {"held": None}, {"title": " "}, {"password": "no limit"}]
)
def test_a_wrong_setting_changes_nothing(lite, change):
    program = lite.program()
    before = program.get(f"{API}/settings").json()
    assert program.patch(f"{API}/settings", json=change | {"weight": 3}).status_code == 422
    assert program.get(f"{API}/settings").json() == before


def test_people_are_added_corrected_and_removed(site):
    program = site.program()
    people = [{"student": "s1001", "name": "Cy Poe", "sections": ["A"]}, {"student": "ann"}]
    done = program.post(PEOPLE, json={"people": people}).json()
    assert done == {"added": 1, "updated": 0, "unchanged": 1, "remarks": []}
    assert "Person 1" in program.post(PEOPLE, json={"people": [{"name": "No Id"}]}).text
    assert program.delete(PEOPLE, params={"student": "bob@example.org"}).status_code == 204
    assert program.delete(PEOPLE, params={"student": "prof"}).status_code == 422
    listed = {each["student"]: each["sections"] for each in program.get(PEOPLE).json()["people"]}
    assert listed == {"ann": [], "prof": [], "s1001": ["A"], "ta": []}


def test_an_extension_an_override_and_a_comment_reach_the_student_and_the_trail(site):
    program, comments = site.program(), f"{API}/submissions/1/comments"
    site.set(attempt_limit=1)
    site.hand_in("ann", WRONG)
    extension = {"student": "ann", "days": 0, "minutes": 0, "attempts": 1}
    program.put(f"{API}/extensions", json=extension).raise_for_status()
    assert program.get(f"{API}/extensions").json() == {"extensions": [extension]}
    override = {"student": "ann", "score": 4, "reason": "Nearly"}
    assert program.put(f"{API}/overrides", json=override | {"score": 11}).status_code == 422
    program.put(f"{API}/overrides", json=override).raise_for_status()
    assert program.post(comments, json={"text": "Look", "line": 9}).status_code == 422
    made = program.post(comments, json={"text": "Look here", "line": 1}).json()
    assert made["author"] == "Prof" and program.get(comments).json() == {"comments": [made]}
    assert "Nearly" in (page := site["ann"].read(WORK)) and "Look here" in page
    assert "Prof" in site["ta"].read(site.page_of("ann")).partition("Audit trail")[2]

    program.delete(f"{comments}/{made['id']}").raise_for_status()
    program.put(f"{API}/overrides", json={"student": "ann", "score": None}).raise_for_status()
    assert "Look here" not in site.hand_in("ann", DOUBLE) and site.scores() == {"ann": 10}
