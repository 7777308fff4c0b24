"""Launches and a platform's roster, mixed with files. All people are made up."""

import pytest

from grader.courses.assignments import find_course
from grader.lti.members import read_next_roster, request_roster
from grader.store.models import AuditEntry, Enrolment
from tests.support.campus import COURSE, WORK, on_canvas
from tests.support.platform import CLAIM, LEARNER
from tests.support.samples import DOUBLE, zipped
from tests.support.site import COURSE as PLAIN_COURSE

ANN, BOB = ("Ann Lee", "2026001"), ("Bob Ray", "2026002")
KIM, OTHER_KIM = ("Kim Roe", "2026003"), ("Roe, Kim", "2026004")


def enrol(campus, *people):
    rows = [f'{number},"{name}",{number}@example.org\n' for name, number in people]
    roster = "Student number,Name,Email\n" + "".join(rows)
    return campus["admin"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", roster)})


def upload(campus, *names):
    archive = zipped(dict.fromkeys(names, DOUBLE))
    report = campus["admin"].form(f"{WORK}/gradebook/archive", {"archive": ("a.zip", archive)})
    campus.grade()
    return report


def launch(campus, user, name, number, email="", canvas_id=""):
    campus.platform.roles[user] = [LEARNER]
    campus.platform.variables[user] = {"$Canvas.user.id": canvas_id}
    campus.launch(user, name=name, email=email, **{f"{CLAIM}lis": {"person_sourcedid": number}})


def read(campus, **people):
    """Each is a name, a number, and perhaps an address."""
    campus.launch("prof")  # without one, the link has no column to send scores to
    fields, members = ("name", "lis_person_sourcedid", "email"), []
    for user, facts in people.items():
        campus.platform.roles[user] = [LEARNER]
        member = dict(zip(fields, facts, strict=False))
        members.append(member | {"user_id": f"Sub-{user}", "roles": [LEARNER]})
    campus.platform.trouble.append((200, {"members": members}))
    with campus.database.writing() as session:
        request_roster(session, find_course(session, "cs-1").id)
    read_next_roster(campus.database, campus.service.caller)


def sent(campus):
    """The scores on the platform. Its clock is put back, so that it takes the next ones at once."""
    cells = campus.deliver()
    for cell in campus.platform.cells.values():
        cell.stamp = 0
    return {user: score for user, score in cells.items() if score is not None}


ARRIVALS = {
    "launch": lambda campus: launch(campus, "other", *OTHER_KIM),
    "read": lambda campus: read(campus, kim=KIM, other=OTHER_KIM),
    "roster": lambda campus: enrol(campus, OTHER_KIM),
    "by hand": lambda campus: campus["admin"].form(
        f"{COURSE}/people/add", name=OTHER_KIM[0], student_id=OTHER_KIM[1]
    ),
}


@pytest.mark.slow
@on_canvas
@pytest.mark.parametrize("arrival", ARRIVALS)
def test_a_namesake_undoes_a_guess_however_they_arrive(campus, arrival):
    read(campus, kim=KIM, ann=ANN)
    upload(campus, "Kim Roe.py", "Ann Lee.py")
    assert sent(campus) == {"kim": 10, "ann": 10}
    ARRIVALS[arrival](campus)
    assert "Kim Roe [by name]" in campus.all(Enrolment.student)
    assert "Ann Lee [by name]" not in campus.all(Enrolment.student)
    assert "kim" not in sent(campus)
    assert any("is not surely that of Kim Roe" in what for what in campus.all(AuditEntry.what))


@pytest.mark.slow
@on_canvas
def test_two_namesakes_in_a_later_archive_undo_a_guess(campus):
    read(campus, kim=KIM)
    upload(campus, "Kim Roe.py")
    assert "stands apart" in upload(campus, "roekim_51_901_a.py", "roekim_52_902_a.py")
    assert sent(campus) == {}


@pytest.mark.slow
def test_work_that_was_set_apart_goes_to_whoever_launches_with_its_id(campus):
    read(campus, kim=KIM)
    upload(campus, "roekim_52_902_a.py")
    read(campus, kim=KIM, other=OTHER_KIM)
    assert sent(campus) == {}
    launch(campus, "other", *OTHER_KIM, canvas_id="52")
    assert sent(campus) == {"other": 10}


@pytest.mark.slow
@on_canvas
def test_a_guess_outlasts_a_second_line_of_one_student_and_a_namesake_with_their_own_id(campus):
    read(campus, kim=KIM)
    enrol(campus, ANN)
    upload(campus, "roekim_51_901_a.py", "leeann_53_903_a.py")
    launch(campus, "other", *OTHER_KIM, canvas_id="52")
    launch(campus, "ann", ANN[0], "")
    assert not [label for label in campus.all(Enrolment.student) if "[" in label]
    assert sent(campus) == {"kim": 10}


@pytest.mark.slow
@on_canvas
def test_a_launch_with_a_classmates_number_gets_none_of_their_work(campus):
    read(campus, cy=("Cy Poe", ""))
    enrol(campus, ANN, BOB)
    upload(campus, "2026001.py")
    launch(campus, "bob", BOB[0], ANN[1])
    assert sent(campus) == {}
    launch(campus, "ann", "Annie Lee-Park", ANN[1])
    assert sent(campus) == {"ann": 10}


@pytest.mark.slow
@on_canvas
def test_a_number_that_two_accounts_have_gives_neither_the_work(campus):
    enrol(campus, KIM)
    upload(campus, "2026003.py")
    read(campus, other=KIM, kim=KIM)
    assert sent(campus) == {}


@pytest.mark.slow
@pytest.mark.parametrize("by_launch", [True, False])
def test_a_number_that_comes_later_joins_two_lines_if_the_address_agrees(campus, by_launch):
    enrol(campus, ANN, BOB)
    upload(campus, "2026001.py", "2026002.py")
    read(campus, ann=(ANN[0], ""), bob=(BOB[0], ""))
    people = {"ann": (*ANN, "2026001@example.org"), "bob": (*BOB, "bob@elsewhere.example")}
    if by_launch:
        for user, facts in people.items():
            launch(campus, user, *facts)
    else:
        read(campus, **people)
    assert sent(campus) == {"ann": 10}


@pytest.mark.slow
def test_a_number_that_the_platform_corrects_passes_to_its_owner(campus):
    read(campus, bob=(BOB[0], ANN[1]))
    read(campus, ann=ANN, bob=BOB)
    upload(campus, "2026001.py")
    assert sent(campus) == {"ann": 10}
    assert {ANN[1], BOB[1]} <= set(campus.all(Enrolment.student))


@pytest.mark.parametrize(
    ("field", "typo", "right"),
    [("email", "jo@exmaple.org", "jo@example.org"), ("student_id", "2062001", "2026001")],
)
def test_a_corrected_typo_does_not_stay_as_the_name(lite, field, typo, right):
    prof = lite["prof"]
    prof.form(f"{PLAIN_COURSE}/people/add", **{field: typo})
    page = f"{PLAIN_COURSE}/people/{lite.id(typo)}/edit"
    assert prof.get(page).text.count(f'value="{typo}"') == 1
    prof.form(page, **{field: right})
    assert right in lite.all(Enrolment.name)
    assert typo not in lite.all(Enrolment.name)
