"""A set of doubling exercises in a site's course."""

from grader.courses.assignments import adopt, find_course
from grader.courses.sets import add_part, find_or_create_set
from tests.support.site import COURSE, EXERCISE

WEEK = f"{COURSE}/assignments/week"
ONE, TWO = f"{WEEK}.one", f"{WEEK}.two"


def add_set(site, names=("one", "two"), course="cs"):
    with site.database.writing() as session:
        whole = find_or_create_set(session, find_course(session, course), "week", "Week 1")
        whole.published = True
        for name in names:
            adopt(session, add_part(session, whole, name, name.title()), EXERCISE.version)
