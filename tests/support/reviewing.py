"""A small class, and a rubric, for a site."""

import re

from grader.courses import submitting
from grader.courses.assignments import assign
from grader.exercises.building import build_suite
from grader.jobs.amending import amend_next
from grader.jobs.comparing import compare_next
from grader.sandbox.protocol import Tier
from grader.store.models import Criterion, RegradeState
from tests.support.samples import zipped
from tests.support.site import ADDRESS, WORK


def use(site, sandbox, exercise):
    assign(site.database, ADDRESS, exercise, build_suite(sandbox, exercise))


def submit_all(site, **files):
    """By student. Those who are new are put on the roster."""
    for student, code in files.items():
        submitting.submit(site.database, ADDRESS, student, "a.py", f"{code}# {student}\n".encode())
    site.grade()


def work_off(site):
    """What a worker does beside grading."""
    amend_next(site.database, Tier.LANDLOCK, 30)
    site.grade()
    compare_next(site.database, 30)


def add_rubric(site, work=WORK, who="prof"):
    """Style, of 3, and Tests, of 2. Gives the names of their fields for points."""
    site[who].form(f"{work}/rubric", title="Style", points="3", levels="1,5 - So-so\n3: Clear")
    site[who].form(f"{work}/rubric", title="Tests", points="2")
    return [f"points_{id_}" for id_ in sorted(site.all(Criterion.id))[-2:]]


def hidden_fields(html):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', html))


def mark(browser, page, status=200, opened=None, **fields):
    return browser.form(
        page, status=status, **hidden_fields((opened or browser.get(page)).text) | fields
    )


def regrade(site, exercise, **how):
    """Applies it, and gives the address at which it is undone."""
    prof = site["prof"]
    prof.form(f"{WORK}/exercise", {"zip": ("e.zip", zipped(exercise.files))})
    site.check()
    check = re.search(r'name="check" value="(\d+)"', prof.get(f"{WORK}/regrades").text)[1]
    prof.form(f"{WORK}/exercise/accept", check=check)
    page = prof.post(f"{WORK}/regrades", data={"csrf": prof.csrf, "check": check}).url.path
    prof.form(page, decision="apply", **how)
    site.grade()
    assert RegradeState.APPLIED in prof.read(page)
    return page
