"""Courses, who is in them, and the terms of their assignments."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.store.models.base import Numbered, part_of


class Course(Numbered):
    __tablename__ = "courses"

    slug: Mapped[str] = mapped_column(unique=True)
    title: Mapped[str] = mapped_column(default="")
    time_zone: Mapped[str] = mapped_column(default="UTC")


class Role(StrEnum):
    STUDENT = "student"
    ASSISTANT = "assistant"
    INSTRUCTOR = "instructor"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class RoleSource(StrEnum):
    """Who last had their say on someone's role."""

    LAUNCH = "launch"
    PLATFORM_ROSTER = "platform_roster"
    INSTRUCTOR = "instructor"


class Enrolment(Numbered):
    """A line of a roster. Each course has its own name and address for a person."""

    __tablename__ = "enrolments"
    __table_args__ = (UniqueConstraint("course_id", "person_id"),)

    course_id: Mapped[int] = part_of("courses", index=False)
    person_id: Mapped[int] = part_of("people")
    role: Mapped[Role]
    student: Mapped[str]  # their student id or, for want of one, their address
    name: Mapped[str]
    email: Mapped[str | None] = mapped_column(index=True)
    active: Mapped[bool] = mapped_column(default=True)  # who is taken off keeps their work
    role_source: Mapped[RoleSource | None]
    # A teacher looking on as a student, as in Canvas's Student View. They are in no class list.
    is_test_user: Mapped[bool] = mapped_column(default=False, server_default=false())
    # These two are an assistant's. One who is confined sees only their own sections' students.
    is_confined: Mapped[bool] = mapped_column(default=False, server_default=false())
    may_extend: Mapped[bool] = mapped_column(default=False, server_default=false())


class Alias(Numbered):
    """What a file or a platform calls someone, in one course."""

    __tablename__ = "aliases"
    __table_args__ = (UniqueConstraint("course_id", "kind", "key"),)

    course_id: Mapped[int] = part_of("courses", index=False)
    person_id: Mapped[int] = part_of("people")
    kind: Mapped[str]
    key: Mapped[str]
    # Only a name has tied it to this person, so `grader.people.guesses` may take it back.
    is_guess: Mapped[bool] = mapped_column(default=False, server_default=false())


class ImportedAs(Numbered):
    """The id under which a submission stood in its archive. It belongs to whoever has that id."""

    __tablename__ = "imported_as"

    submission_id: Mapped[int] = part_of("submissions")
    alias_id: Mapped[int] = part_of("aliases")


class Policy(StrEnum):
    BEST = "best"
    LATEST = "latest"


class HelpLevel(StrEnum):
    """What students are told of a failure."""

    EXAMPLES = "examples"  # only how many of the statement's examples pass
    CALL = "call"  # the failing call or input
    EVERYTHING = "everything"


class Assignment(Numbered):
    """One exercise or, if it `is_set`, the parent of several such rows, which are its parts."""

    __tablename__ = "assignments"
    __table_args__ = (UniqueConstraint("course_id", "slug"),)

    course_id: Mapped[int] = part_of("courses", index=False)
    slug: Mapped[str]
    # Empty until its exercise's suite is built.
    round_id: Mapped[int | None] = mapped_column(
        ForeignKey("rounds.id", use_alter=True, ondelete="SET NULL")
    )
    title: Mapped[str] = mapped_column(default="")
    published: Mapped[bool] = mapped_column(default=True)
    held: Mapped[bool] = mapped_column(default=False)  # students see no scores or feedback
    # It was chosen for a platform's link, which that platform's students must come through.
    by_link: Mapped[bool] = mapped_column(default=False)
    opens_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    closes_at: Mapped[datetime | None]
    late_penalty: Mapped[float] = mapped_column(default=0)  # percent of the score, for each day
    attempt_limit: Mapped[int | None]
    policy: Mapped[Policy] = mapped_column(default=Policy.BEST)
    help_level: Mapped[HelpLevel] = mapped_column(
        default=HelpLevel.EVERYTHING, server_default=HelpLevel.EVERYTHING.name
    )

    minutes: Mapped[int | None]  # a time limit, which makes it an exam
    password: Mapped[str | None]  # of the room. Invigilators read it out, so it is no hash.
    open_book: Mapped[bool] = mapped_column(default=False, server_default=false())

    # The sum of its criteria, which `grader.review.rubrics` keeps. Without a rubric it is 0.
    rubric_points: Mapped[float] = mapped_column(default=0, server_default="0")
    marks_released: Mapped[bool] = mapped_column(default=False, server_default=false())
    hides_names: Mapped[bool] = mapped_column(default=False, server_default=false())  # from markers

    weight: Mapped[float | None]  # what its full marks count for in the course's total
    is_set: Mapped[bool] = mapped_column(default=False, server_default=false())
    parent_id: Mapped[int | None] = mapped_column(ForeignKey("assignments.id"), index=True)
    position: Mapped[int] = mapped_column(default=0, server_default="0")  # in its set

    course: Mapped[Course] = relationship(lazy="joined", innerjoin=True)
    # This makes a query only for a part.
    parent: Mapped["Assignment | None"] = relationship(
        remote_side="Assignment.id", lazy="selectin", join_depth=1
    )

    @property
    def owner(self) -> "Assignment":
        """Whose dates, penalty, hold, links and extensions count. For a part, that is its set."""
        return self.parent if self.parent_id and self.parent else self

    @property
    def is_published(self) -> bool:
        """A part is unpublished by itself only while it is being deleted."""
        return self.published and self.owner.published

    @property
    def is_ready(self) -> bool:
        return self.is_set or self.round_id is not None


class Extension(Numbered):
    __tablename__ = "extensions"
    __table_args__ = (UniqueConstraint("assignment_id", "person_id"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    person_id: Mapped[int] = part_of("people")
    days: Mapped[int]  # of the calendar, which are not all 24 hours long
    minutes: Mapped[int]
    attempts: Mapped[int]
