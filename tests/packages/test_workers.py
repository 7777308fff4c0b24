"""A worker takes only the work for which it has the packages."""

import pytest

from grader.jobs import checks, leases
from grader.jobs.slot import Slot
from grader.sandbox.protocol import Tier
from grader.store.models import Check, Job
from tests.support.samples import DOUBLE, exercise_of
from tests.support.served_kinds import PAGE, as_upload, set_terms
from tests.support.site import COURSE, WORK

pytestmark = pytest.mark.slow
WAITS = "Only a worker that has numpy"
EXERCISE = exercise_of(
    'packages = ["numpy"]\n[functions.rising]\npoints = 10',
    "import numpy as np\ndef rising(n): return np.arange(n)",
    '@cases("rising")\ndef some(rng): return range(1, 4)',
)


def test_work_waits_for_a_worker_that_has_the_package(site):
    prof, database = site["prof"], site.database
    prof.form(f"{COURSE}/new", as_upload(EXERCISE), short_name="kind")
    checks.check_next(database, Tier.SECCOMP, 30)
    assert site.all(Check.tries) == [0] and WAITS in prof.read(f"{PAGE}/exercise")
    site.check()
    assert "The exercise passes" in prof.read(f"{PAGE}/exercise")

    set_terms(site, published=True)
    site["ann"].form(PAGE, code=EXERCISE.files["reference.py"])
    site["bob"].form(WORK, code=DOUBLE)
    with Slot(database, Tier.SECCOMP, 30) as lacking:
        assert [lacking.grade_next(), lacking.grade_next()] == [True, False]
        assert (leases.due(database, without=lacking.lacking), leases.due(database)) == (0, 1)
    assert sorted(site.all(Job.tries)) == [0, 1]
    assert WAITS in prof.read(f"{PAGE}/overview") and WAITS not in prof.read(f"{WORK}/overview")
    site.grade()
    assert "10 / 10" in site["ann"].read(PAGE) and WAITS not in prof.read(f"{PAGE}/overview")

    assert WAITS in prof.form(f"{PAGE}/regrades")
    site.grade()
    assert WAITS not in prof.read(f"{PAGE}/regrades/1")
