"""A course's sections, and who has other dates than the class."""

from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from grader.store.models.base import Numbered, part_of


class Section(Numbered):
    __tablename__ = "sections"
    # So that an old tab or link never means a later section than the one that it showed.
    __table_args__ = (UniqueConstraint("course_id", "key"), {"sqlite_autoincrement": True})

    course_id: Mapped[int] = part_of("courses", index=False)
    name: Mapped[str]
    key: Mapped[str]  # what the spellings of its name share


class SectionMember(Numbered):
    """A student or an assistant. They can be in several."""

    __tablename__ = "section_members"
    __table_args__ = (UniqueConstraint("person_id", "section_id"),)

    course_id: Mapped[int] = part_of("courses")
    section_id: Mapped[int] = part_of("sections")
    person_id: Mapped[int] = part_of("people", index=False)
    from_platform: Mapped[bool]  # a launch replaces only these, and a roster only the others


class SectionDates(Numbered):
    """Each that is set replaces the assignment's."""

    __tablename__ = "section_dates"
    __table_args__ = (UniqueConstraint("assignment_id", "section_id"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    section_id: Mapped[int] = part_of("sections")
    opens_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    closes_at: Mapped[datetime | None]


class ExtraTime(Numbered):
    """One student's, for a whole course."""

    __tablename__ = "extra_times"
    __table_args__ = (UniqueConstraint("course_id", "person_id"),)

    course_id: Mapped[int] = part_of("courses", index=False)
    person_id: Mapped[int] = part_of("people")
    days: Mapped[int]  # for everything but exams
    percent: Mapped[int]  # of an exam's time limit
