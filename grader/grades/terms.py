"""An assignment's terms for one student: when they may submit, how often, and what is late."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from grader.store.models import Assignment, Extension, OwnDates, Policy

_CLOCK_CHANGE = 2 * 3600 + 60  # only this near the end of a day does the calendar matter


@dataclass(frozen=True)
class Terms:
    """Moments are in UTC. A deadline includes the whole of its minute."""

    zone: ZoneInfo
    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None
    late_penalty: float = 0  # percent of the score, for each day begun
    attempt_limit: int | None = None
    policy: Policy = Policy.BEST
    prolonged: bool = False  # by an extension
    has_extension: bool = False  # of time, or of attempts

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        return cls(
            ZoneInfo(assignment.course.time_zone),
            assignment.owner.opens_at,
            assignment.owner.due_at,
            assignment.owner.closes_at,
            assignment.owner.late_penalty,
            assignment.attempt_limit,
            assignment.policy,
        )

    def dated(self, own: OwnDates | None) -> Self:
        if not own:
            return self
        return replace(
            self,
            opens_at=own.opens_at or self.opens_at,
            due_at=own.due_at or self.due_at,
            closes_at=own.closes_at or self.closes_at,
        )

    def extended(self, extension: Extension | None) -> Self:
        if not extension:
            return self

        def later(moment: datetime | None) -> datetime | None:
            extra = timedelta(minutes=extension.minutes)
            return moment and self._days_after(moment, extension.days) + extra

        limit = self.attempt_limit and self.attempt_limit + extension.attempts
        return replace(
            self,
            due_at=later(self.due_at),
            closes_at=later(self.closes_at),
            attempt_limit=limit,
            prolonged=bool(extension.days or extension.minutes),
            has_extension=True,
        )

    def _days_after(self, moment: datetime, days: int) -> datetime:
        """The same time on the course's clocks, also if they were changed meanwhile."""
        if not days:
            return moment
        return (moment.astimezone(self.zone) + timedelta(days=days)).astimezone(UTC)

    def not_yet_open(self, moment: datetime) -> bool:
        return bool(self.opens_at and moment < self.opens_at)

    def closed(self, moment: datetime) -> bool:
        return bool(self.closes_at and _past(self.closes_at, moment))

    def days_late(self, moment: datetime) -> int:
        if not self.due_at or moment <= self.due_at:
            return 0
        late = moment - self.due_at
        if _CLOCK_CHANGE < late.seconds < 86_400 - _CLOCK_CHANGE:
            return late.days + 1
        days = max(0, late.days - 1)
        while _past(self._days_after(self.due_at, days), moment):
            days += 1
        return days

    def percent_off(self, days_late: int) -> float:
        return min(100, self.late_penalty * days_late)


def _past(deadline: datetime, moment: datetime) -> bool:
    return moment.replace(second=0, microsecond=0) > deadline
