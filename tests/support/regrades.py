"""A regrade that is driven through the API, and the forms of the review page."""

import base64
import re

from grader.exercises.exercise import Exercise
from tests.support.samples import zipped
from tests.support.site import API, WORK


class Regrade:
    def __init__(self, site, exercise=None):
        self.program, body = site.program(), {}
        if exercise:
            archive = base64.b64encode(zipped(exercise.files)).decode()
            check = self.program.post(f"{API}/checks", json={"zip_base64": archive})
            body = {"check": check.json()["id"]}
            site.check()
        self.id = self.program.post(f"{API}/regrades", json=body).json()["id"]
        self.page = f"{WORK}/regrades/{self.id}"

    def seen(self):
        return self.program.get(f"/api/v1{self.page}").json()

    def __call__(self, decision, status=200, **options):
        response = self.program.post(f"/api/v1{self.page}/{decision}", json=options)
        assert response.status_code == status, response.text
        return response.json().get("state") or response.json()["error"]["message"]


def worth(points, exercise):
    """The same exercise of one function, with other full marks."""
    manifest = exercise.files["exercise.toml"].replace("points = 10", f"points = {points}")
    return Exercise(exercise.files | {"exercise.toml": manifest})


def group_form(review_page):
    """The hidden fields of the form that comments on the page's first group."""
    names = ("function", "group", "round")
    return {name: re.search(rf'name="{name}" value="(\w+)"', review_page)[1] for name in names}
