"""What the tests of a student's page share."""

import json
from datetime import UTC, datetime, timedelta

from grader.courses.assignments import assign
from grader.exercises.exercise import Exercise
from tests.support.site import ADDRESS, EXERCISE

STARTER = 'def double(n):\n    """Twice n."""\n'
DUTCH_STARTER = 'def double(n):\n    """Eén keer méér n."""\n'
WITH_STARTERS = Exercise(EXERCISE.files | {"starter.py": STARTER, "starter.nl.py": DUTCH_STARTER})
PDF = b"%PDF-1.7 and so on"


def give_starters(site, suite):
    assign(site.database, ADDRESS, WITH_STARTERS, suite)


def notebook(*codes, prose="# Title"):
    cells = [{"cell_type": "markdown", "source": prose}]
    cells += [{"cell_type": "code", "source": code} for code in codes]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1).encode()


def ago(**amount):
    return datetime.now(UTC) - timedelta(**amount)
