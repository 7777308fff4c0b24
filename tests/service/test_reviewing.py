"""Review and regrading as they are deployed: `grader serve`, PostgreSQL, Redis and Celery."""

import re

import httpx
import pytest

from tests.support.browser import serving
from tests.support.databases import new_postgresql
from tests.support.regrades import group_form, worth
from tests.support.samples import DOUBLE, NO_NEGATIVES, NO_ZERO, doubling, signed, write_exercise
from tests.support.servers import eventually
from tests.support.site import COURSE, WORK, text_of

pytestmark = pytest.mark.slow

ADVICE = "Try it with zero"


class Instructor(httpx.Client):
    def sign_in(self, link):
        self.post(link)
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.get("/sign-in").text)[1]

    def form(self, path, **fields):
        return text_of(self.post(path, data={"csrf": self.csrf} | fields).raise_for_status())

    def read(self, path):
        return text_of(self.get(path).raise_for_status())

    def page_of(self, student):
        listing = self.get(f"{WORK}/students", params={"q": student}).text
        return re.search(rf"{WORK}/students/\d+", listing)[0]


def test_a_class_is_reviewed_regraded_and_put_back(grader, postgresql, redis):
    grader.env |= {
        "GRADER_DATABASE_URL": new_postgresql(postgresql),
        "GRADER_BROKER_URL": redis.url,
    }
    grader("assign", "cs/double", write_exercise(doubling(), grader.folder / "first"))
    second = write_exercise(worth(14, signed()), grader.folder / "second")
    sources = {"ann": NO_NEGATIVES, "bob": NO_ZERO, "cyd": f"{NO_ZERO}# too", "dee": DOUBLE}
    for student, source in sources.items():
        grader.write(f"class/{student}.py", source)

    def scores():
        rows = grader.settled("cs/double")
        return {student: (row["score"], row["max_score"]) for student, row in rows.items()}

    def commented():
        return [name for name in sources if ADVICE in staff.read(staff.page_of(name))]

    with (
        grader.running("worker", "-c", "2"),
        serving(grader) as (url, link),
        Instructor(base_url=url, follow_redirects=True, timeout=90, trust_env=False) as staff,
    ):
        staff.sign_in(link)
        grader("submit", "cs/double", "class")
        assert scores() == {"ann": (10, 10), "bob": (0, 10), "cyd": (0, 10), "dee": (10, 10)}
        review = staff.get(f"{WORK}/review").text
        assert re.findall(r"Send to (\d)", review) == ["2"]
        assert "Sent to 2 students" in staff.form(
            f"{WORK}/review", comment=ADVICE, **group_form(review)
        )
        staff.form(f"{staff.page_of('cyd')}/override", score="5", reason="Half of it is right")
        assert commented() == ["bob", "cyd"]

        report = grader("regrade", "start", "cs/double", second, "--wait").stdout
        assert (
            "1 up, 1 down, 2 unchanged" in report and "With --never-lower: 1 up, 0 down" in report
        )
        assert re.search(r"ann +10/10 +0/14 +double: correct → wrong", report)
        # This one comes after the preview, and is taken in too.
        grader("submit", "cs/double", grader.write("eve.py", f"{NO_ZERO}# late"))
        sources["eve"] = NO_ZERO
        [applied] = grader.json("regrade", "apply", "1")
        assert (applied["state"], applied["up"], applied["down"]) == ("applied", 2, 1)
        after = {"ann": 0, "bob": 14, "cyd": 7, "dee": 14, "eve": 14}
        assert scores() == {student: (score, 14) for student, score in after.items()}
        assert commented() == []

        staff.form(f"{staff.page_of('ann')}/override", score="14", reason="Negatives came later")
        grader("submit", "cs/double", grader.write("fay.py", f"{NO_ZERO}# later"), "--wait")
        sources["fay"] = NO_ZERO
        staff.form(f"{WORK}/regrades/1", decision="undo")
        eventually(lambda: "gives the grades again" in staff.read(f"{WORK}/regrades/1"))
        back = {"ann": 10, "bob": 0, "cyd": 5, "dee": 10, "eve": 0, "fay": 0}
        assert scores() == {student: (score, 10) for student, score in back.items()}
        assert commented() == ["bob", "cyd", "eve", "fay"]
        assert "Regrade 1 undone 14 / 14 → 0 / 10" in staff.read(f"{COURSE}/history")
