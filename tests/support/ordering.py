"""Deals the tests out so that each core has about one that computes, from the start to the end.

More would push each other out of the processor's cache, and get less done between them. So the
first worker takes the tests that mostly wait, and the others begin with the longest.
"""

import pytest

# These wait for a lease, a lock, a worker or a deadline.
WAITING = "tests/service/"
# The starts of their names, the longest first.
LONG = (
    "test_schemathesis_",
    "test_it_grades_and_stores",
    "test_an_instructor_goes_from_upload_",
    "test_nobody_gets_anothers_work_",
    "test_from_a_launch_in_a_frame_",
    "test_a_student_goes_from_sign_in_",
    "test_it_passes_the_check_and_kills_",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """xdist gives each worker an equal stretch of the list, and idle ones take from the ends."""
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    if workers == 1:
        return
    waiting = [item for item in items if item.nodeid.startswith(WAITING)]
    busy = [item for item in items if not item.nodeid.startswith(WAITING)]
    long = [item for start in LONG for item in busy if item.name.startswith(start)]
    others = [item for item in busy if not item.name.startswith(LONG)]
    beginnings = [waiting, *(long[number :: workers - 1] for number in range(workers - 1))]
    ordered = []
    for number, first in enumerate(beginnings):
        size = (len(items) - len(ordered)) // (workers - number)
        room = max(0, size - len(first))
        ordered += first + others[:room]
        del others[:room]
    items[:] = ordered + others
