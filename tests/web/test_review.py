"""Comments on groups, the class's list, and its downloads."""

import csv
import io
import re
import zipfile

import pytest
from sqlalchemy import event

from grader.courses.assignments import assign, assignments_of, find_course, parse_address
from grader.courses.submitting import submit
from grader.review.coursework import coursework_of
from grader.store.models import Comment
from tests.support.regrades import Regrade, group_form
from tests.support.samples import DOUBLE, NO_NEGATIVES, one_function, signed
from tests.support.site import ADDRESS, COURSE, EXERCISE, WORK, WRONG

pytestmark = pytest.mark.slow

REVIEW, ADVICE = f"{WORK}/review", "See the slides"


def comment_on_largest_group(site, author="ta"):
    return site[author].form(REVIEW, comment=ADVICE, **group_form(site[author].get(REVIEW).text))


def commented(site, student):
    """The numbers of the attempts on which the student sees the comment."""
    links = set(re.findall(rf'{WORK}/attempts/\d+(?=#outcome")', site[student].get(WORK).text))
    in_order = sorted(links, key=lambda link: int(link.rpartition("/")[2]))
    return [n for n, link in enumerate(in_order, 1) if ADVICE in site[student].read(link)]


def regrade_to(site, exercise):
    regrade = Regrade(site, exercise)
    regrade("apply")
    site.grade()
    return regrade


def test_a_groups_comment_reaches_who_makes_the_mistake_after_a_regrade(lite):
    lite.hand_in("ann", WRONG)
    comment_on_largest_group(lite)
    regrade_to(lite, None)
    assert ADVICE in lite.hand_in("bob", f"{WRONG}  # too")
    assert commented(lite, "ann") == [1]


def test_a_comment_stays_on_a_mistake_that_new_cases_show_by_another_call(lite):
    lite.hand_in("ann", WRONG)
    comment_on_largest_group(lite)
    regrade_to(lite, one_function("double", DOUBLE, "range(5, 10)"))
    assert commented(lite, "ann") == [1]
    assert re.search(f"without a group.*{ADVICE} Shown to 1 student", lite["ta"].read(REVIEW))


def test_a_comment_leaves_an_attempt_that_an_undo_makes_correct_and_can_be_deleted(lite):
    lite.hand_in("ann", NO_NEGATIVES)
    regrade = regrade_to(lite, signed())
    comment_on_largest_group(lite)
    assert commented(lite, "ann") == [1]
    regrade("undo")
    assert commented(lite, "ann") == []
    page = lite["ta"].get(REVIEW).text
    assert "Shown to 0 students" in page
    fields = dict(re.findall(r'name="(comment_id|group)" value="(\w+)"', page))
    assert ADVICE not in lite["ta"].form(f"{REVIEW}/delete", **fields)
    assert lite.all(Comment.id) == []


def test_a_comment_is_still_listed_when_all_have_mended_their_code(lite):
    lite.hand_in("ann", WRONG)
    comment_on_largest_group(lite)
    lite.hand_in("ann", DOUBLE)
    assert commented(lite, "ann") == [1]
    assert f"Delete {ADVICE} Shown to 1 student" in lite["ta"].read(REVIEW)


def test_a_comment_is_sent_to_as_many_as_its_button_says(lite):
    for student, code in [("ann", WRONG), ("ann", DOUBLE), ("bob", WRONG), ("bob", f"{WRONG} #")]:
        lite.hand_in(student, code)
    assert "Send to 1 student" in lite["ta"].read(REVIEW)
    assert "Sent to 1 student." in comment_on_largest_group(lite)
    assert (commented(lite, "ann"), commented(lite, "bob")) == ([], [2])
    lite.set(held=True)
    assert "until you release the results" in comment_on_largest_group(lite)


def test_an_assistant_deletes_only_their_own_comments(lite):
    lite.hand_in("ann", WRONG)
    own = lite.page_of("ann")
    comment_on_largest_group(lite, "prof")
    lite["ta"].form(f"{own}/comments", attempt=1, comment="Mine")
    assert "Delete" not in lite["ta"].read(REVIEW)
    for path in (f"{REVIEW}/delete", f"{own}/comments/delete"):
        refusal = lite["ta"].form(path, comment_id=1, attempt=1, group="g", status=422)
        assert "Only its author or an instructor" in refusal
    lite["prof"].form(f"{own}/comments/delete", comment_id=2, attempt=1)
    assert lite.all(Comment.text) == [ADVICE]


def test_a_search_stays_within_the_group_and_the_list_marks_extensions(lite):
    lite.hand_in("ann", WRONG)
    lite["prof"].form(f"{lite.page_of('bob')}/extension", extra_attempts="1")
    ta, table = lite["ta"], f"{WORK}/students"
    group = group_form(ta.get(REVIEW).text)
    form = re.search(r'(?s)role="search".*?</form>', ta.get(table, params=group).text)[0]
    kept = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', form))
    assert "0 students in this group" in ta.get(table, params=kept | {"q": "bob"}).text
    assert re.search("1 student .* Bob .* extension", ta.read(f"{table}?show=extended"))


@pytest.mark.parametrize("score", ["-1", "ten", "1e9"])
def test_a_refused_override_names_the_real_range(lite, score):
    path = f"{lite.page_of('ann')}/override"
    assert "a number from 0 to 10." in lite["ta"].form(path, score=score, reason="r", status=422)


def test_a_trial_adds_no_column_to_the_courses_grades(lite):
    lite.set(published=False)
    lite.hand_in("prof", DOUBLE)
    assert "double" not in lite["ta"].get(f"{COURSE}/grades.csv").text


def test_the_zip_holds_what_is_no_code_as_it_was_sent(lite):
    sent = {"ann": ("Report.PDF", b"%PDF-1.7"), "info": ("data.csv", b"%PDF-1.4")}
    for student, (name, content) in sent.items():
        submit(lite.database, ADDRESS, student, name, content)
    lite.grade()
    archive = zipfile.ZipFile(io.BytesIO(lite["ta"].get(f"{WORK}/code.zip").content))
    listed = csv.DictReader(archive.read("info.csv").decode().splitlines())
    assert {row["id"]: (row["filename"], archive.read(row["filename"])) for row in listed} == {
        "ann": ("ann.pdf", b"%PDF-1.7"),
        "info": ("info-2.csv", b"%PDF-1.4"),
    }


def test_a_students_coursework_takes_as_many_queries_for_many_assignments(lite, doubling_suite):
    lite.hand_in("ann", WRONG)
    comment_on_largest_group(lite)
    ann, queries = lite.id("ann"), []
    event.listen(lite.database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    def load():
        with lite.database.reading() as session:
            assignments = assignments_of(session, find_course(session, "cs").id)
            queries.clear()
            found = coursework_of(session, assignments, ann)
        return [(e.standing.score, e.max_score, list(e.comments)) for e in found], len(queries)

    _, for_one = load()
    for week in range(3):
        address = parse_address(f"cs/week{week}")
        assign(lite.database, address, EXERCISE, doubling_suite)
        submit(lite.database, address, "ann", "a.py", (DOUBLE if week else WRONG).encode())
    lite.grade()
    assert load() == ([(0, 10, [1]), (0, 10, []), (10, 10, []), (10, 10, [])], for_one)


def test_an_overrides_reason_is_in_the_grades_as_it_was_written(lite):
    reason = "Sign lost; -0 for style"
    lite["ta"].form(f"{lite.page_of('ann')}/override", score="9", reason=reason)
    rows = csv.DictReader(lite["ta"].get(f"{WORK}/grades.csv").text.splitlines())
    assert [row["override"] for row in rows] == [reason, ""]


def test_who_got_a_comment_after_one_regrade_keeps_it_through_the_next(site):
    site.hand_in("ann", WRONG)
    comment_on_largest_group(site)
    regrade_to(site, None)
    site.hand_in("bob", f"{WRONG}  # too")
    regrade_to(site, one_function("double", DOUBLE, "range(5, 10)"))
    assert (commented(site, "ann"), commented(site, "bob")) == ([1], [1])


def test_an_old_tab_does_not_delete_the_comment_that_came_after(lite):
    lite.hand_in("ann", WRONG)
    comment_on_largest_group(lite)
    page = lite["ta"].get(REVIEW).text
    old_tab = dict(re.findall(r'name="(comment_id|group|written_at)" value="(.+?)"', page))
    lite["ta"].form(f"{REVIEW}/delete", **old_tab)
    lite["ta"].form(f"{lite.page_of('ann')}/comments", attempt=1, comment="Another")
    assert "deleted already" in lite["ta"].form(f"{REVIEW}/delete", status=422, **old_tab)
    assert lite.all(Comment.text) == ["Another"]


def test_a_groups_comment_is_in_the_export_of_who_has_read_it(lite):
    lite.hand_in("ann", WRONG)
    comment_on_largest_group(lite)
    assert ADVICE in lite["ann"].read(WORK)
    ann, bob = (
        lite["admin"].get(f"/admin/people/{lite.id(n)}/export.json") for n in ("ann", "bob")
    )
    assert ADVICE in ann.text and ADVICE not in bob.text
