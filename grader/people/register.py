"""One course's people: finds them with the matcher, adds them, and keeps what they are called.

What a file or a platform calls someone is kept as an alias in that course alone. Instructors choose
what their files say, so an alias that reached further would let them pass as anyone elsewhere.
"""

from collections.abc import Iterable, Sequence
from typing import Self

from sqlalchemy import ColumnElement, delete, exists, update
from sqlalchemy.orm import Session

from grader.people.accounts import AccountMatcher
from grader.people.identifiers import (
    ROSTER_ID,
    STUDENT_ID,
    USERNAME,
    ExternalIdentity,
)
from grader.people.matching import Match, Matcher
from grader.people.roster_index import Id, RosterIndex, lines_near
from grader.store.models import Alias, Enrolment, Identity, Person, Role
from grader.text import numbered


class Register(RosterIndex):
    """`batch` is all who will be looked for one by one, so that namesakes show."""

    def __init__(
        self,
        session: Session,
        course_id: int,
        batch: Iterable[ExternalIdentity] = (),
        only: ColumnElement[bool] | None = None,
    ) -> None:
        super().__init__(session, course_id, only)
        self._matcher = AccountMatcher(self, batch)

    @classmethod
    def around(cls, session: Session, course_id: int, seen: ExternalIdentity) -> Self:
        """Only those who have one of these ids or addresses, so it costs the same in any class."""
        return cls.around_all(session, course_id, [seen])

    @classmethod
    def around_all(
        cls,
        session: Session,
        course_id: int,
        seen: Sequence[ExternalIdentity] = (),
        people: Iterable[int] = (),
    ) -> Self:
        return cls(session, course_id, only=lines_near(course_id, seen, people))

    def match_all(self, batch: Iterable[ExternalIdentity]) -> list[Match]:
        return Matcher(self, batch).match_all()

    def by_id(self, seen: ExternalIdentity) -> Enrolment | None:
        return self._matcher.for_account(seen).line

    def by_name(self, seen: ExternalIdentity) -> Enrolment | None:
        return self._matcher.by_name(seen).line

    def in_file(self, seen: ExternalIdentity) -> Enrolment | None:
        return self._matcher.match(seen).line

    def filed_as_username(self, seen: ExternalIdentity) -> Enrolment | None:
        line = self.in_file(seen)
        return line if line and line.student.lower() == seen.keys.get(USERNAME) else None

    def learn(self, line: Enrolment, seen: ExternalIdentity, is_guess: bool = False) -> None:
        """Keeps the ids that nobody has yet, and an address if the line lacks one.

        What comes along with a guess is a guess too, and what comes with a sure id is sure.
        """
        guessed = [i for i in seen.keys.items() if i in self.guesses and self.holder(*i) is line]
        if guessed and self._is_proved(line, seen):
            self.mark_guesses(guessed, False)
        elif guessed:
            is_guess = True
        for kind, key in seen.keys.items():
            if not self.holder(kind, key):
                alias = Alias(course_id=self.course_id, person_id=line.person_id)
                alias.kind, alias.key, alias.is_guess = kind, key, is_guess
                self.session.add(alias)
                self.note(line, kind, key, is_guess)
        if seen.email and not (is_guess or line.email or seen.email in self.by_email):
            line.email, self.by_email[seen.email] = seen.email, line

    def _is_proved(self, line: Enrolment, seen: ExternalIdentity) -> bool:
        sure = (id_ for id_ in seen.keys.items() if id_ not in self.guesses)
        return seen.email == line.email or any(self.holder(*id_) is line for id_ in sure)

    def mark_guesses(self, ids: Iterable[Id], are_guesses: bool) -> None:
        for kind, key in ids:
            if ((kind, key) in self.guesses) != are_guesses:
                alias = update(Alias).filter_by(course_id=self.course_id, kind=kind, key=key)
                self.session.execute(alias.values(is_guess=are_guesses))
                self.guesses ^= {(kind, key)}

    def forget_other_numbers(self, line: Enrolment, key: str) -> None:
        """Once an instructor has corrected an id, the old one is free for whom it belongs to."""
        old = self.key_of(line, STUDENT_ID)
        if not old or key in self.ids_of(line).get(STUDENT_ID, [old]):
            return
        aliases = delete(Alias).filter_by(course_id=self.course_id, person_id=line.person_id)
        self.session.execute(aliases.where(Alias.kind.in_([STUDENT_ID, ROSTER_ID])))
        elsewhere = exists().where(
            Enrolment.person_id == line.person_id, Enrolment.course_id != self.course_id
        )
        numbers = delete(Identity).filter_by(person_id=line.person_id, kind=STUDENT_ID)
        self.session.execute(numbers.where(~elsewhere))

    def release(self, id_: Id, instead: str) -> None:
        """Frees an id that the platform has given to another. A roster's word on a number stays."""
        (kind, key), line = id_, self.holder(*id_)
        if not line:
            return
        from_roster = exists().where(
            Identity.person_id == line.person_id, Identity.kind == kind, Identity.key == key
        )
        alias = delete(Alias).filter_by(course_id=self.course_id, kind=kind, key=key)
        is_freed = self.session.connection().execute(alias.where(~from_roster)).rowcount
        if is_freed and line.student.lower() == key:
            line.student = self.reserve_label(instead)

    def reserve_label(self, label: str) -> str:
        """For someone new. It gets a number if it is taken."""
        free = next(each for each in numbered(label, "{} ({})") if each.lower() not in self.labels)
        self.labels[free.lower()] = 0  # no person yet
        return free

    def add(self, seen: ExternalIdentity, label: str, person_id: int | None = None) -> Enrolment:
        """`label` is what stands in their id's place, with a number if it is taken."""
        name = seen.name or label
        if not person_id:
            self.session.add(person := Person(name=name))
            self.session.flush()
            person_id = person.id
        line = Enrolment(course_id=self.course_id, person_id=person_id, active=True)
        line.role, line.student, line.name = Role.STUDENT, self.reserve_label(label), name
        self.session.add(line)
        self.lines[person_id], self.labels[line.student.lower()] = line, person_id
        self.learn(line, seen)
        return line
