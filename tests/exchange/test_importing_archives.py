"""A class's archive, uploaded to a course. All names are made up."""

from datetime import UTC, datetime

import pytest

from grader.courses.class_results import results
from grader.store.models import Enrolment, Submission
from tests.support.samples import DOUBLE, zipped
from tests.support.site import ADDRESS, COURSE, WORK, WRONG

LAB, D2L = "Lab_1_jdoe_attempt_2026-03-0", "15271-35176 - Zoë Doe-Roe - "


def upload(site, files, status=200):
    page = site["prof"].form(
        f"{WORK}/gradebook/archive", {"archive": ("a.zip", zipped(files))}, status
    )
    site.grade()
    return page


@pytest.mark.slow
def test_importing_twice_adds_nothing_and_a_refusal_stores_nothing(site):
    files = {f"{LAB}2-14-05-09_a.py": DOUBLE, f"{LAB}3-14-05-09_a.py": WRONG}
    assert "nothing was imported" in upload(site, files | {"../x": ""}, 422).lower()
    assert "Stored 2 submissions" in upload(site, files) and site.scores() == {"jdoe": 10}
    assert "Stored 0 submissions; 2 were here" in upload(site, files)
    assert (len(site.all(Submission.id)), len(site.all(Enrolment.id))) == (2, 6)
    site.set(policy="LATEST")
    upload(site, {f"{LAB}1-14-05-09_a.py": f"{DOUBLE}# older"})
    assert site.scores() == {"jdoe": 0}


@pytest.mark.slow
def test_a_file_repeats_the_latest_by_time_and_not_the_last_imported(lite):
    upload(lite, {f"{LAB}3-14-05-09_a.py": DOUBLE})
    upload(lite, {f"{LAB}1-14-05-09_a.py": WRONG})
    lite.set(policy="LATEST")
    assert "Stored 1 submission" in upload(lite, {"jdoe.py": WRONG})
    assert lite.scores() == {"jdoe": 0}


@pytest.mark.slow
def test_lateness_comes_from_the_time_or_else_from_the_mark(site):
    site["prof"].form(f"{COURSE}/settings", title="CS", time_zone="Europe/Brussels")
    site.set(due_at=datetime(2026, 3, 2, 13, 30, tzinfo=UTC), late_penalty=10)
    upload(
        site,
        {f"{LAB}2-14-05-09_a.py": DOUBLE, "Lab_1_kim_attempt_2026-03-03-15-00-00_a.py": DOUBLE},
    )
    upload(site, {"ann_LATE_41_901_a.py": DOUBLE, "bob_42_902_a.py": DOUBLE})
    assert site.scores() == {"ann": 9, "bob": 10, "jdoe": 10, "kim": 8}
    site["prof"].form(f"{site.page_of('ann')}/extension", extra_hours="1")
    assert site.scores()["ann"] == 10


@pytest.mark.slow
@pytest.mark.parametrize("roster_first", [True, False])
def test_a_name_joins_an_archive_to_a_roster_unless_two_share_it(site, roster_first):
    def enrol():
        sheet = 'id,name\ns1,"Doe, Zoë"\ns2,Kim Roe\ns3,Kim Roe'
        site["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", sheet)})

    files = {f"{who}_assignsubmission_file/a.py": DOUBLE for who in ("Zoe Doe_1", "Kim Roe_2")}
    if roster_first:
        enrol()
        assert "Matched by name: Zoe Doe → s1. These matched nobody" in upload(site, files).replace(
            ".These", ". These"
        )
    upload(site, files)
    enrol()
    assert site.scores() == {"s1": 10, "Kim Roe": 10}
    site["prof"].form(f"{COURSE}/people/merge", id_to_keep="s3", other_id="kim roe")
    assert "Stored 0" in upload(site, files) and site.scores() == {"s1": 10, "s3": 10}
    assert [len(result.attempts) for result in results(site.database, ADDRESS)] == [1, 1]


def test_namesakes_in_an_archive_stay_two(lite):
    upload(
        lite,
        {"Ann_1_assignsubmission_file/a.py": DOUBLE, "Ann_2_assignsubmission_file/a.py": WRONG},
    )
    assert lite.scores() == {"Ann (2)": 10, "Ann (3)": 0}
    both = {"id_to_keep": "Ann (2)", "other_id": "Ann (3)"}
    assert "two people" in lite["prof"].form(f"{COURSE}/people/merge", status=422, **both)


def test_neither_a_helper_nor_a_stub_is_the_latest_attempt(site):
    site.set(policy="LATEST")
    upload(
        site,
        {
            "ann_41_901_main.py": DOUBLE,
            "ann_41_902_old.py": WRONG,
            "bob_42_903_a.py": DOUBLE,
            "bob_42_904_a-1.py": WRONG,
        },
    )
    upload(
        site, {f"{D2L}Mar 2, 2026 205 PM/a.py": DOUBLE, f"{D2L}Mar 2, 2026 207 PM/b.py": "x = 1"}
    )
    assert site.scores() == {"ann": 10, "bob": 0, "Zoë Doe-Roe": 10}


def test_a_late_mark_that_the_platform_has_lifted_goes(lite):
    lite.set(late_penalty=50)
    for name, score in (("ann_LATE_41_901_a.py", 5), ("ann_41_901_a.py", 10)):
        upload(lite, {name: DOUBLE})
        assert lite.scores() == {"ann": score}
