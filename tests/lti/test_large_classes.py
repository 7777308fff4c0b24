"""A large class is written in short transactions, since submitting needs the same locks."""

import pytest
from sqlalchemy import event

from grader.lti import scores
from grader.lti.members import read_next_roster
from grader.store.models import Delivery, Enrolment
from tests.support.campus import WORK, on_canvas
from tests.support.platform import LEARNER
from tests.support.samples import DOUBLE

pytestmark = [pytest.mark.slow, on_canvas]

CLASS = {f"s{number}": [LEARNER] for number in range(250)}


def test_others_write_between_the_parts_of_a_roster(campus, monkeypatch):
    campus.platform.roles |= CLASS
    before, sizes = len(campus.all(Enrolment.id)), set()
    writing_slice = campus.database.writing_slice

    def after_a_launch():
        sizes.add(len(campus.all(Enrolment.id)) - before)
        campus.launch("s249")
        return writing_slice()

    monkeypatch.setattr(campus.database, "writing_slice", after_a_launch)
    read_next_roster(campus.database, campus.service.caller)
    assert any(1 < size < len(CLASS) for size in sizes)
    assert "of 252" in campus["admin"].read(f"{WORK}/overview")


def test_a_first_launch_loads_nobody_elses_line(campus):
    campus.platform.roles |= CLASS
    campus.deliver()
    campus.platform.roles["newcomer"] = [LEARNER]
    campus.platform.variables["s7"] = {"$Canvas.user.id": "4807"}  # which the roster did not have
    loaded = set()

    def note(line, _):
        loaded.add(line.name)

    event.listen(Enrolment, "load", note)
    try:
        campus.launch("newcomer")
        campus.launch("s7")
    finally:
        event.remove(Enrolment, "load", note)
    assert "S7" in loaded and loaded <= {"Newcomer", "S7"}


def test_the_scores_of_a_whole_class_are_collected_in_parts(campus, monkeypatch):
    monkeypatch.setattr(scores, "_PEOPLE_AT_ONCE", 1)
    for name in ("ann", "bob"):
        campus.send(name, DOUBLE)
    campus["admin"].form(f"{WORK}/settings", title="Stirs everybody", published="on")
    scores.collect(campus.database)
    assert len(campus.all(Delivery.id)) == 1
    assert campus.deliver() == {"ann": 10, "bob": 10}
