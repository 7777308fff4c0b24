"""The built-in course, as the New course page and `grader push` give it."""

import pytest
from sqlalchemy import select

from grader.exchange.course_file import folders_of, parse_plan, read_course_file
from grader.exchange.first_course import first_course_folder
from grader.exercises.exercise import load_exercise, locate
from grader.jobs.checks import check_next
from grader.sandbox.protocol import Tier
from grader.store.models import Assignment

FIRST = "/courses/py/assignments/week1.long-table"


def test_it_has_ten_weeks_in_both_languages():
    folder = first_course_folder()
    weeks = parse_plan(read_course_file(folder)).assignments.values()
    paths = [path for week in weeks for path in folders_of(week, folder).values()]
    assert len(weeks) == 10 and len(set(paths)) >= 32
    for exercise in map(load_exercise, paths):
        assert exercise.statement("en") != exercise.statement("nl") and exercise.starter("en")


@pytest.mark.slow
def test_a_student_sees_an_exercise_only_once_its_cases_are_built(site):
    site["admin"].form(
        "/admin/courses", title="Python", short_name="py", time_zone="UTC", first_course="yes"
    )
    site["admin"].form("/courses/py/people/add", student_id="ann", email="ann@example.org")
    assert "not ready yet" in site["ann"].read(FIRST)
    assert "long table" not in site["ann"].read("/courses/py")
    check_next(site.database, Tier.LANDLOCK, 30)
    site["ann"].form(FIRST, code=(locate("long-table") / "reference.py").read_text())
    site.grade_submissions()
    assert "10/10" in site["ann"].read(FIRST).replace(" ", "")
    with site.database.reading() as session:
        built = select(Assignment.slug).where(Assignment.parent_id > 0, Assignment.round_id > 0)
        assert session.scalars(built).all() == ["week1.long-table"]


@pytest.mark.slow
def test_push_offers_it_under_any_name(grader):
    said = grader("push", "first-course", "--course", "cs101", "--dry-run").stdout
    assert "cs101" in said and "week10" in said and "python1" not in said
