"""The time of a site on SQLite, which a test sets."""

from datetime import UTC, datetime

import pytest

from grader.store import database


class Clock:
    """It starts on today's morning, so that sessions from before and after it both hold."""

    def __init__(self):
        self.set("09:00")

    def at(self, time):
        return datetime.fromisoformat(f"{datetime.now(UTC):%Y-%m-%d}T{time}Z")

    def set(self, time):
        self.moment = self.at(time)

    def now(self, zone):
        return self.moment


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(database, "datetime", clock := Clock())
    return clock
