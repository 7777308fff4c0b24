"""A student's course page, and what pages and API show of held results."""

import pytest

from grader.courses.assignments import assign, find_course, parse_address
from grader.people import privacy
from grader.store.models import ReadComment
from grader.store.read_marks import move_read_marks
from tests.support.samples import DOUBLE
from tests.support.site import API, COURSE, EXERCISE, WORK, WRONG, statements_of

pytestmark = pytest.mark.slow


def comment(site, attempt, text, work=WORK):
    site["ta"].form(f"{work}/students/{site.id('ann')}/comments", attempt=attempt, comment=text)


def test_a_comment_is_new_until_it_has_been_on_the_students_screen(site):
    ann = site["ann"]
    site.hand_in("ann", WRONG)
    site.hand_in("ann", DOUBLE)
    assert "new comment" not in ann.read(COURSE)
    comment(site, 1, "On the first")
    comment(site, 2, "On the second")
    site["ta"].read(site.page_of("ann"))
    ann.read(f"{WORK}?terms_only=1")
    assert "2 new comments" in ann.read(COURSE) and "new comment" not in site["bob"].read(COURSE)
    assert "commented on: Attempt 1 new comment" in ann.read(WORK)
    assert "No deadline new comment" in ann.read(COURSE)
    assert "On the first" in ann.read(f"{WORK}/attempts/1")
    assert "new comment" not in ann.read(COURSE) + ann.read(WORK)


def test_a_comment_on_held_results_is_new_once_they_are_released(lite):
    ann = lite["ann"]
    lite.set(held=True)
    lite.hand_in("ann", WRONG)
    comment(lite, 1, "Remark")
    assert "comment" not in ann.read(COURSE) + ann.read(WORK)
    lite.set(held=False)
    assert "new comment" in ann.read(COURSE)


def test_what_was_read_is_exported_moved_and_erased_with_its_reader(site):
    site.hand_in("ann", WRONG)
    comment(site, 1, "Remark")
    site["ann"].read(WORK)
    ann, bob = site.id("ann"), site.id("bob")
    with site.database.writing() as session:
        assert len(privacy.export_person(session, ann)["read_comments"]) == 1
        move_read_marks(session, find_course(session, "other").id, ann, bob)
    assert site.all(ReadComment.person_id) == [ann]
    with site.database.writing() as session:
        move_read_marks(session, find_course(session, "cs").id, ann, bob)
    assert site.all(ReadComment.person_id) == [bob]
    with site.database.writing() as session:
        privacy.erase_person(session, bob)
    assert site.all(ReadComment.id) == []


def test_a_held_syntax_error_is_named_everywhere_and_has_no_score(lite):
    lite.set(held=True)
    ann, program = lite["ann"], lite.program()
    lite.hand_in("ann", "def double(")
    for path in (COURSE, WORK):
        assert "syntax error" in ann.read(path) and "/ 10" not in ann.read(path)
    submission = program.get(f"{API}/submissions/1").json()
    result = program.get(f"{API}/results").json()["results"][0]
    for seen in (submission, result):
        assert (seen["status"], seen["score"]) == ("syntax_error", None)
    assert submission["notes"][0]["id"] == "syntax_error"


def test_lists_of_assignments_take_no_more_queries_in_a_larger_course(lite, doubling_suite):
    ann, program = lite["ann"], lite.program()

    def add(numbers):
        for number in numbers:
            assign(lite.database, parse_address(f"cs/week{number}"), EXERCISE, doubling_suite)
            ann.form(f"{COURSE}/assignments/week{number}", code=WRONG)
        lite.grade()
        for number in numbers:
            comment(lite, number, "Remark", f"{COURSE}/assignments/week{number}")

    def queries():
        with statements_of(lite) as of_page:
            page = ann.read(COURSE)
        with statements_of(lite) as of_api:
            listed = program.get(API.rpartition("/")[0]).json()["assignments"]
        assert page.count("new comment") == page.count("0 / 10") == len(listed) - 1
        return len(of_page), len(of_api)

    add([1])
    few = queries()
    add(range(2, 8))
    assert queries() == few
