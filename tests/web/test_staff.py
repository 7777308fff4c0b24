"""Setting up, reviewing and downloading."""

import csv
import io
import re
import zipfile
from datetime import UTC, datetime

import pytest
from sqlalchemy import event

from grader.courses.submitting import submit
from grader.store.models import Assignment, Enrolment
from tests.support.samples import DOUBLE, doubling, zipped
from tests.support.site import ADDRESS, COURSE, WORK, WRONG

NEW = f"{COURSE}/assignments/week-1"


def upload(files):
    return {"zip": ("exercise.zip", zipped(files))}


def table(response):
    return list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))


@pytest.mark.slow
def test_an_upload_is_checked_by_a_worker_tried_mended_and_published(site):
    prof, broken = site["prof"], doubling().files | {"reference.py": "def double(n):\n return m"}
    assert "Waiting for a worker" in prof.form(f"{COURSE}/new", upload(broken), title="Week 1")
    site.grade()
    assert "reference.py, line 2: NameError" in prof.read(f"{NEW}/exercise")
    assert "once its exercise" in prof.form(
        f"{NEW}/settings", title="W", published="on", status=422
    )
    for points in ("10", "5"):
        files = {
            name: text.replace("= 10", f"= {points}") for name, text in doubling().files.items()
        }
        prof.form(f"{NEW}/exercise", upload(files))
        site.grade()
        assert "The exercise passes" in prof.read(f"{NEW}/exercise")
        prof.form(NEW, code=DOUBLE)
        site.grade()
        assert f"{points} / {points}" in prof.read(NEW)
    assert "Submitted0 of 2" in prof.read(f"{NEW}/overview")
    site["ann"].read(NEW, 404)
    prof.form(f"{NEW}/settings", title="Week 1", published="on")
    site["ann"].form(NEW, code=DOUBLE)
    prof.form(f"{NEW}/exercise", upload(doubling().files))
    site.grade()
    assert "5 / 5" in site["ann"].read(NEW)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.py": ""}, "no exercise.toml"),
        ({"../exercise.toml": ""}, "leaves the zip"),
        (doubling().files | {"exercise.toml": "title = 'T'\n[functions.f]\npoint = 1"}, "line 3"),
    ],
)
def test_a_bad_zip_creates_nothing(lite, files, cause):
    assert cause in lite["prof"].form(f"{COURSE}/new", upload(files), status=422)
    assert len(lite.all(Assignment.id)) == 2


def test_times_are_the_courses_and_a_refused_form_keeps_its_values(site):
    prof, fields = site["prof"], {"title": "T", "due_time": "2030-07-01T23:59"}
    prof.form(f"{COURSE}/settings", title="CS", time_zone="Europe/Brussels")
    prof.form(f"{WORK}/settings", **fields)
    assert [at.isoformat() for at in site.all(Assignment.due_at) if at] == [
        "2030-07-01T21:59:00+00:00"
    ]
    for wrong, cause in [
        ({"closing_time": "2030-06-01T10:00"}, "cannot close before"),
        ({"opening_time": "2030-03-31T02:30"}, "skip 02:30"),
        ({"late_penalty": "120"}, "from 0 to 100"),
        ({"attempt_limit": "1.5"}, "whole number"),
    ]:
        page = prof.post(f"{WORK}/settings", data={"csrf": prof.csrf} | fields | wrong).text
        assert cause in page and f'value="{next(iter(wrong.values()))}"' in page


def test_a_roster_is_taken_whole_or_not_at_all_and_joins_whom_we_know(site):
    def send(text, status=200):
        return site["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", text)}, status)

    clash = "id;email\nnew;new@example.org\nbob;ann@example.org"
    assert "row 3: ann@example.org is the address of ann" in send(clash, 422)
    assert "without an instructor" in send("id,role\nprof,student", 422)
    assert len(site.all(Enrolment.id)) == 5
    assert "1 person unchanged, 1 person added" in send("email\nANN@example.org\nnew@example.org")
    assert "1 person updated" in send("id,email\nn1,new@example.org")
    assert sorted(site.all(Enrolment.student)) == ["ann", "bob", "n1", "prof", "stranger", "ta"]


@pytest.mark.slow
def test_who_is_taken_off_the_roster_loses_access_and_keeps_their_work(site):
    site.hand_in("ann", DOUBLE)
    site["prof"].form(f"{COURSE}/people/remove", person=site.id("ann"))
    site["ann"].read(WORK, 404)
    assert site.scores() == {}
    site["prof"].form(f"{COURSE}/people/add", student_id="ANN")
    assert site.scores() == {"ann": 10}


@pytest.mark.slow
def test_one_comment_reaches_all_who_fail_alike_and_nobody_else(site):
    others = {"c": "def double(x):\n print(x + x)", "d": WRONG, "e": DOUBLE, "f": "def"}
    for student, code in others.items():
        submit(site.database, ADDRESS, student, "a.py", code.encode())
    site.hand_in("ann", "def double(n): print(2 * n)")
    page = site["ta"].get(f"{WORK}/review").text
    assert re.findall(r"Send to (\d)", page) == ["2", "1"] and "1 file not compiling" in page
    group = {
        name: re.search(rf'name="{name}" value="(\w+)"', page)[1]
        for name in ("function", "group", "round")
    }
    for _ in range(2):
        site["ta"].form(f"{WORK}/review", comment="See the slides", **group)
    site.hand_in("bob", "def double(m): print(m * 2)")
    reached = {
        name: site[name].read(WORK).count("See the slides") for name in ("ann", "bob", *others)
    }
    assert reached == {"ann": 1, "bob": 1, "c": 1, "d": 0, "e": 0, "f": 0}
    assert "The staff commented on: Attempt 1" in site.hand_in("ann", DOUBLE)


@pytest.mark.slow
def test_attempts_are_compared_and_every_change_of_grade_leaves_a_trail(site):
    for code in (WRONG, DOUBLE, "def double(n):\n    return 3 * n\n"):
        site.hand_in("ann", code)
    ta, own = site["ta"], site.page_of("ann")
    assert "− return 2 * n + return 3 * n" in ta.read(f"{own}?attempt=3")
    assert "from 1 to 2" in ta.form(f"{own}/comments", attempt=3, line="9", comment="x", status=422)
    assert "Fill in the reason" in ta.form(f"{own}/override", score="9", status=422)
    assert "from 0 to 10" in ta.form(f"{own}/override", score="11", reason="r", status=422)
    site["prof"].form(f"{WORK}/settings", title="Test", published="on", policy="latest")
    ta.form(f"{own}/override", score="9", reason="Nearly")
    assert site.scores() == {"ann": 9}
    trail = ta.form(f"{own}/override", lift="yes")
    assert re.search(
        "Ta Override lifted 9 → 0.*Ta Override: Nearly 0 → 9.*"
        "Prof Attempt that counts: best → latest 10 → 0",
        trail,
    )


@pytest.mark.slow
def test_the_overview_and_the_table_tell_the_class(site):
    for n in range(60):
        submit(site.database, ADDRESS, f"É{n:02}", "a.py", (DOUBLE if n < 45 else WRONG).encode())
    for n in range(5):
        site["ann"].form(WORK, code=f"{WRONG} # {n}")
    site.grade()
    ta = site["ta"]
    page = ta.read(f"{WORK}/overview")
    for fact in (
        "Submitted61 of 62",
        "With full marks45",
        "74% 45 of 61",
        "last 4. Ann Not submitted 1 Bob",
    ):
        assert fact in page

    def listed(query):
        return re.findall(r'students/\d+">(\w+)', ta.get(f"{WORK}/students?{query}").text)

    assert listed("")[:3] == ["Ann", "Bob", "É00"] and len(listed("page=2")) == 12
    assert listed("q=e5&sort=-id")[:2] == ["É59", "É58"]
    assert (listed("sort=-attempts")[0], listed("sort=score")[0]) == ("Ann", "Bob")
    assert (listed("show=stuck"), listed("show=absent")) == (["Ann"], ["Bob"])


@pytest.mark.slow
def test_the_class_is_never_shown_as_it_was(site):
    def mean():
        return re.search(r"Mean score(\S+)", site["ta"].read(f"{WORK}/overview"))[1]

    site.hand_in("ann", WRONG)
    assert mean() == "0"
    site["ann"].form(WORK, code=DOUBLE)
    assert mean() == "0"
    site.grade()
    assert mean() == "10"
    site.set(due_at=datetime(2020, 1, 1, tzinfo=UTC), late_penalty=50)
    assert mean() == "0"


@pytest.mark.slow
def test_the_downloads_hold_the_score_and_the_code_that_count(site):
    site["prof"].form(f"{COURSE}/people/add", student_id="../=x", name="=HYPERLINK(1)")
    submit(site.database, ADDRESS, "../=x", "a.py", WRONG.encode("utf-16"))
    site.hand_in("ann", DOUBLE)
    site.hand_in("ann", WRONG)
    rows = table(site["ta"].get(f"{WORK}/grades.csv"))
    assert [(row["name"], row["score"], row["status"]) for row in rows] == [
        ("'=HYPERLINK(1)", "0", "wrong"),
        ("Ann", "10", "correct"),
        ("Bob", "", "not_submitted"),
    ]
    assert [row["double (of 10)"] for row in table(site["ta"].get(f"{COURSE}/grades.csv"))] == [
        "0",
        "10",
        "",
    ]
    archive = zipfile.ZipFile(io.BytesIO(site["ta"].get(f"{WORK}/code.zip").content))
    assert archive.namelist() == ["_.__x.py", "ann.py", "info.csv"]
    assert [archive.read(name).decode() for name in archive.namelist()[:2]] == [WRONG, DOUBLE]


@pytest.mark.slow
def test_no_pages_query_count_grows_with_the_class(lite):
    lite.hand_in("ann", WRONG)
    tabs = ("", "/overview", "/review", "/students", "/exercise", "/grades.csv", "/code.zip")
    paths = [WORK + tab for tab in tabs] + [lite.page_of("ann")]
    paths += [COURSE + tab for tab in ("", "/people", "/history", "/grades.csv")]
    prof, queries = lite["prof"], []
    event.listen(lite.database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    def counts():
        return [(queries.clear(), prof.get(path), len(queries))[2] for path in paths]

    small = counts()
    for n in range(12):
        submit(
            lite.database,
            ADDRESS,
            f"s{n}",
            "a.py",
            f"def double(n): return n * (n < {n}) * 2".encode(),
        )
        prof.form(f"{lite.page_of(f's{n}')}/override", score="1", reason="r")
    lite.grade()
    assert counts() == small and min(small) > 0


def test_a_tab_that_is_out_of_date_cannot_release_an_exam(lite):
    prof, path = lite["prof"], f"{WORK}/settings"
    seen = re.search(r'name="seen" value="(\w+)"', prof.get(path).text)[1]
    for _ in range(2):  # as when the button is pressed twice
        prof.form(path, title="Exam", published="on", held="on", seen=seen)
    refusal = prof.form(path, title="Test", published="on", seen=seen, status=422)
    assert "have changed since" in refusal and lite.all(Assignment.held) == [True, False]


@pytest.mark.slow
def test_changes_to_the_roster_are_reported_and_leave_a_trail(lite):
    def send(text, status=200):
        return lite["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", text)}, status)

    page = send("Id,Naam,Group\n0042,Kim,A\nann,Ann Test,B\nTotal: 2 students")
    assert "Columns read: Id, Naam, Group. Rows left out, as they name nobody: 4." in page
    assert "differ only in leading zeros" in send("id\n42", 422)
    lite["prof"].form(f"{COURSE}/settings", title="Programming", time_zone="UTC")
    trail = lite["ta"].read(f"{COURSE}/history")
    assert re.search("Title: cs → Programming.*roster: 1.*Name: Ann → Ann Test", trail)


def test_a_corrected_address_shuts_out_whoever_got_the_link(lite):
    data = {"csrf": lite["prof"].csrf, "person": lite.id("ann")}
    page = lite["prof"].post(f"{COURSE}/people/link", data=data).text
    holder = lite.visitor().sign_in(re.search(r"/sign-in/\w+", page)[0])
    assert holder.get(WORK).url.path == WORK
    lite["prof"].form(f"{COURSE}/people/add", student_id="ann", email="right@example.org")
    assert holder.get(WORK).url.path == "/sign-in"


def test_a_removed_instructor_loses_their_tokens_and_comes_back_as_a_student(lite):
    program, prof = lite.program(), lite.id("prof")
    assert "only instructor of cs" in lite["admin"].read(f"/admin/people/{prof}")
    lite["admin"].form(f"{COURSE}/people/add", student_id="ta", role="instructor")
    assert "tokens are revoked: t." in lite["admin"].form(f"{COURSE}/people/remove", person=prof)
    assert program.get(f"/api/v1{WORK}/results").status_code == 401
    submit(lite.database, ADDRESS, "prof", "a.py", b"1")
    lite["prof"].read(f"{WORK}/overview", 403)
