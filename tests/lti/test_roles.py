"""Who is a student, when a launch, the platform's roster and an instructor say different things."""

import pytest
from sqlalchemy import select, update

from grader.courses.assignments import parse_address
from grader.courses.class_results import results
from grader.store.models import Enrolment, Role, RoleSource
from tests.support.campus import COURSE, WORK, on_canvas, on_moodle
from tests.support.platform import ASSISTANT, INSTRUCTOR, LEARNER, TEST_USER
from tests.support.samples import DOUBLE
from tests.support.site import WRONG

pytestmark = pytest.mark.slow


def read_roster(campus):
    campus["admin"].form(f"{COURSE}/people/refresh")
    return campus.deliver()


def role_of(campus, name):
    with campus.database.reading() as session:
        return session.execute(
            select(Enrolment.role, Enrolment.role_source).filter_by(name=name)
        ).one()


def give_role(campus, name, role):
    campus["admin"].form(f"{COURSE}/people/add", email=f"{name}@example.org", role=role)


@on_canvas
def test_student_view_can_try_the_assignment_and_is_no_student(campus):
    platform, admin = campus.platform, campus["admin"]
    platform.roles |= {"dummy": [LEARNER, TEST_USER], "unseen": [LEARNER, TEST_USER]}
    platform.numbers = {"ann": "n1", "dummy": "n1"}
    campus.send("ann", WRONG)
    dummy = campus.send("dummy", DOUBLE)
    assert read_roster(campus) == {"ann": 0}
    assert "10 / 10" in dummy.read(WORK)
    dummy.read(f"{WORK}/overview", 403)
    assert "Submitted1 of 2" in admin.read(f"{WORK}/overview")
    for path in (f"{WORK}/students", f"{WORK}/gradebook"):
        assert "Ann" in (page := admin.read(path)) and "Dummy" not in page
    exported = results(campus.database, parse_address("cs-1/test"))
    assert {each.standing.score for each in exported} <= {0, None}
    assert "Unseen" not in campus.all(Enrolment.name)


@on_moodle
def test_a_roster_read_does_not_undo_the_role_of_a_launch(campus):
    campus.platform.roles["tutor"] = [INSTRUCTOR]
    campus.platform.non_editing_teachers.add("tutor")
    read_roster(campus)
    assert role_of(campus, "Tutor") == (Role.STUDENT, RoleSource.PLATFORM_ROSTER)
    tutor = campus.launch("tutor")
    read_roster(campus)
    assert role_of(campus, "Tutor") == (Role.INSTRUCTOR, RoleSource.LAUNCH)
    assert "Submitted0 of 2" in tutor.read(f"{WORK}/overview")
    assert "instructor from the platform" in tutor.read(f"{COURSE}/people?q=tutor")
    del campus.platform.roles["tutor"]
    read_roster(campus)
    tutor.read(f"{WORK}/overview", 404)


@on_canvas
def test_a_role_that_an_instructor_set_lasts_until_they_leave(campus):
    platform = campus.platform
    platform.roles |= {"moderator": [LEARNER, ASSISTANT], "tutor": [INSTRUCTOR]}
    campus.launch("moderator").read(f"{WORK}/overview", 403)
    campus.launch("tutor")
    for name in ("moderator", "tutor"):
        give_role(campus, name, "assistant")
        browser = campus.launch(name)
        read_roster(campus)
        assert role_of(campus, name.title()) == (Role.ASSISTANT, RoleSource.INSTRUCTOR)
        browser.read(f"{WORK}/overview")
    campus.launch("tutor", None, status=400)
    del platform.roles["moderator"]
    read_roster(campus)
    platform.roles["moderator"] = [LEARNER]
    campus.launch("moderator").read(f"{WORK}/overview", 403)


@on_canvas
def test_roles_whose_source_was_never_stored(campus):
    platform = campus.platform
    platform.roles |= {"tutor": [INSTRUCTOR], "absent": [INSTRUCTOR], "moderator": [ASSISTANT]}
    tutor, moderator = campus.launch("tutor"), campus.launch("moderator")
    read_roster(campus)
    with campus.database.writing() as session:
        session.execute(update(Enrolment).values(role_source=None))
    platform.roles |= {"tutor": [LEARNER], "absent": [LEARNER], "moderator": [LEARNER, ASSISTANT]}
    read_roster(campus)
    tutor.read(f"{WORK}/settings")
    assert moderator.get(f"{WORK}/overview").url.path == "/sign-in"
    for name in ("Absent", "Moderator"):
        assert role_of(campus, name) == (Role.STUDENT, RoleSource.PLATFORM_ROSTER)
    campus.launch("tutor").read(f"{WORK}/settings", 403)
