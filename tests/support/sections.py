"""Sections in a site's course: Ann and the assistant are in A, and Bob is in B."""

from grader.store.models import Section

PEOPLE = "/api/v1/courses/cs/people"


def change(site, student, **facts):
    response = site.program().patch(PEOPLE, json={"student": student} | facts)
    assert response.status_code == 204, response.text


def add_sections(site, **of_the_assistant):
    """Gives their ids by name."""
    change(site, "ann", sections=["A"])
    change(site, "bob", sections=["B"])
    change(site, "ta", sections=["A"], **of_the_assistant)
    return {each.name: each.id for each in site.all(Section)}
