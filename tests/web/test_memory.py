"""A class of large notebooks is never in memory all at once."""

import gc
import json
import re
import tracemalloc

import pytest

from grader.courses.submitting import submit
from grader.judging.source import UnreadableError, read_source
from grader.store.models import Submission
from tests.support.samples import zipped
from tests.support.site import ADDRESS, WORK

pytestmark = pytest.mark.slow

STUDENTS, MEGABYTES = 18, 2


def large_notebook(number):
    """Each fails on another call, so that the review page shows many of them."""
    code = f"def double(n): return 2 * n + (n == {number % 9})  # {number}"
    cell = {"cell_type": "code", "source": code, "outputs": ["x" * MEGABYTES * 10**6]}
    return json.dumps({"cells": [cell]}).encode()


def peak_megabytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1] / 10**6
    finally:
        tracemalloc.stop()


def test_the_review_page_reads_one_file_at_a_time(lite):
    for number in range(STUDENTS):
        submit(lite.database, ADDRESS, f"s{number}", "a.ipynb", large_notebook(number))
    lite.grade()
    assert lite["ta"].read(f"{WORK}/review").count("Code of") == STUDENTS
    assert peak_megabytes(lambda: lite["ta"].read(f"{WORK}/review")) < STUDENTS * MEGABYTES / 2


def test_an_archive_is_previewed_and_stored_without_holding_all_its_files(lite):
    students = 3 * STUDENTS
    archive = zipped({f"20260{n:02}.ipynb": large_notebook(n) for n in range(students)})
    prof = lite["prof"]

    def import_it():
        preview = prof.post(
            f"{WORK}/gradebook/archive/preview",
            data={"csrf": prof.csrf},
            files={"archive": ("class.zip", archive)},
        )
        prof.form(re.search(r'action="([^"]+/confirm)"', preview.text)[1])

    assert peak_megabytes(import_it) < students * MEGABYTES / 2
    assert len(lite.all(Submission.id)) == students


def test_a_notebook_of_many_cells_is_let_go_as_soon_as_it_is_refused():
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "x = 1"}] * 30_000}).encode()

    def refuse(times):
        for _ in range(times):
            with pytest.raises(UnreadableError):
                read_source(notebook, 256)

    gc.disable()  # in a server, a full collection may be long in coming
    try:
        assert peak_megabytes(lambda: refuse(4)) < 1.2 * peak_megabytes(lambda: refuse(1))
    finally:
        gc.enable()
