"""Starts the longest tests first, so that none is left to run alone at the end."""

import pytest

# These sleep until a whole minute. One worker takes them all, so that the others fill the cores.
SLEEPY = ("test_a_lock_held_across_closing_",)
# The starts of their names, the longest first.
LONG = (
    "test_schemathesis_",
    "test_an_instructor_goes_from_upload_",
    "test_nobody_gets_anothers_work_",
    "test_from_a_launch_in_a_frame_",
    "test_nobody_is_refused_while_",
    "test_a_student_goes_from_sign_in_",
    "test_no_grade_is_lost_doubled_",
    "test_it_passes_the_check_and_kills_",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """xdist gives each worker an equal stretch of the list, and idle ones take from the ends."""
    if not hasattr(config, "workerinput"):
        return
    workers = config.workerinput["workercount"]
    long = [item for start in LONG for item in items if item.name.startswith(start)]
    sleepy = [item for item in items if item.name.startswith(SLEEPY)]
    others = [item for item in items if not item.name.startswith(LONG + SLEEPY)]
    ordered = []
    for number in range(workers):
        first = ([] if number else sleepy) + long[number::workers]
        size = (len(items) - len(ordered)) // (workers - number)
        room = max(0, size - len(first))
        ordered += first + others[:room]
        del others[:room]
    items[:] = ordered + others
