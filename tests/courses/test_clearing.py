"""Clearing assignments ahead of a purge, on SQLite and on PostgreSQL."""

import pytest

from grader.courses import submitting
from grader.courses.assignments import find_assignment, parse_address
from grader.store.clearing import clear_assignments
from grader.store.models import Assignment, Job, Source, StoredVerdict, Submission
from tests.support.samples import DOUBLE
from tests.support.site import ADDRESS, WRONG


@pytest.mark.slow
def test_its_work_goes_and_a_file_that_another_course_has_too_stays(site):
    site.hand_in("ann", WRONG)
    site.hand_in("bob", DOUBLE)
    other = parse_address("other/double")
    kept = submitting.submit(site.database, other, "zoe", "a.py", DOUBLE.encode())
    site.grade()
    with site.database.reading() as session:
        id_, round_id = (
            find_assignment(session, ADDRESS).id,
            find_assignment(session, other).round_id,
        )
    clear_assignments(site.database, [id_])
    assert site.all(Submission.id) == [kept.submission_id]
    assert site.all(Source.content) == [DOUBLE.encode()]
    assert round_id in site.all(Job.round_id) and round_id in site.all(StoredVerdict.round_id)
    assert sorted(site.all(Assignment.published)) == [False, True]
