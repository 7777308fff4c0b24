"""An assignment's terms for one student: when they may submit, how often, and what is late."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from grader.store.models import (
    Assignment,
    Extension,
    ExtraTime,
    OwnDates,
    Policy,
    SectionDates,
    Sitting,
)

_MINUTE = timedelta(minutes=1)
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
    minutes: int | None = None  # an exam's time limit
    started_at: datetime | None = None
    is_finished: bool = False  # they have ended the exam themselves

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
            minutes=assignment.owner.minutes,
        )

    def in_sections(self, sections: Sequence[SectionDates]) -> Self:
        """Of each date, the most lenient. To have none is more lenient than any."""
        if not sections:
            return self
        openings = [each.opens_at or self.opens_at for each in sections]
        due_times = [each.due_at or self.due_at for each in sections]
        closings = [each.closes_at or self.closes_at for each in sections]
        return replace(
            self,
            opens_at=min(filter(None, openings)) if all(openings) else None,
            due_at=max(filter(None, due_times)) if all(due_times) else None,
            closes_at=max(filter(None, closings)) if all(closings) else None,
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

    def with_extra_time(self, extra: ExtraTime | None) -> Self:
        if not extra:
            return self
        if self.minutes:
            return self._later(0, math.ceil(self.minutes * extra.percent / 100))
        return self._later(extra.days, 0)

    def extended(self, extension: Extension | None) -> Self:
        if not extension:
            return self
        limit = self.attempt_limit and self.attempt_limit + extension.attempts
        later = self._later(extension.days, extension.minutes)
        return replace(later, attempt_limit=limit, has_extension=True)

    def _later(self, days: int, minutes: int) -> Self:
        """Days let someone sit an exam later, and only minutes let them sit it for longer."""
        if not (days or minutes):
            return self

        def later(moment: datetime | None) -> datetime | None:
            return moment and self._days_after(moment, days) + minutes * _MINUTE

        return replace(
            self,
            due_at=later(self.due_at),
            closes_at=later(self.closes_at),
            minutes=self.minutes and self.minutes + minutes,
            prolonged=True,
            has_extension=True,
        )

    def sat(self, sitting: Sitting | None) -> Self:
        """The clock starts at the next whole minute, so that nobody gets less than the limit."""
        if not (sitting and self.minutes):
            return self
        start = _whole_minute(sitting.started_at + _MINUTE - timedelta.resolution)
        last_minute = start + (self.minutes - 1) * _MINUTE
        begun = replace(
            self,
            closes_at=min(self.closes_at or last_minute, last_minute),
            started_at=sitting.started_at,
            is_finished=bool(sitting.finished_at),
        )
        return begun._later(0, sitting.added_minutes)

    def _days_after(self, moment: datetime, days: int) -> datetime:
        """The same time on the course's clocks, also if they were changed meanwhile."""
        if not days:
            return moment
        return (moment.astimezone(self.zone) + timedelta(days=days)).astimezone(UTC)

    def not_yet_open(self, moment: datetime) -> bool:
        return bool(self.opens_at and moment < self.opens_at)

    def closed(self, moment: datetime) -> bool:
        return self.is_finished or bool(self.closes_at and _past(self.closes_at, moment))

    def is_being_sat(self, moment: datetime) -> bool:
        return bool(self.started_at) and not self.closed(moment)

    @property
    def ends_at(self) -> datetime | None:
        """The first moment at which work is refused."""
        return self.closes_at and _whole_minute(self.closes_at) + _MINUTE

    def seconds_left(self, moment: datetime) -> float:
        """Of an exam that is being sat."""
        if not (self.ends_at and self.is_being_sat(moment)):
            return 0
        return (self.ends_at - moment).total_seconds()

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
    return _whole_minute(moment) > deadline


def _whole_minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)
