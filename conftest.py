import compileall
import gc
import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.sharing",
    "tests.support.site",
    "tests.support.browser",
    "tests.support.campus",
    "tests.support.clock",
    "tests.support.ordering",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Early, since collecting the tests makes many objects and hardly any garbage.
gc.set_threshold(50_000)

# A shell's background job ignores Ctrl-C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Each command and sandbox that a test starts would otherwise compile the sources anew."""
    sys.dont_write_bytecode = False
    if not hasattr(config, "workerinput"):
        for package in ("grader", "worker", "migrations"):
            compileall.compile_dir(Path(__file__).parent / package, quiet=1)


def pytest_collection_finish():
    """What has been imported stays, and every full collection of garbage would walk through it."""
    gc.freeze()


@pytest.fixture(scope="module", autouse=True)
def kept_out_of_collections():
    """The same goes for what a module's tests leave in caches: statements, suites and templates."""
    yield
    gc.collect()
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip fails, so that a missing server cannot pass for a passing test."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"skipped, and CI=true: {report.longrepr[2]}"
    return report
