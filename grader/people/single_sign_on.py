"""Whom a university's account signs in. It enrols nobody, and reaches what a mailed link would."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.people import credentials
from grader.people.administrators import memberships
from grader.people.credentials import Reach
from grader.people.identifiers import STUDENT_ID
from grader.store.models import Alias, Enrolment, Role


class OfferedLink(NamedTuple):
    name: str
    secret: str
    courses: list[str]  # their titles, which tell namesakes apart


def links_for(session: Session, email: str, student_key: str) -> list[OfferedLink]:
    """One for each person whom this verified address or student number stands for.

    Rosters may give one address to several people. A number opens only a student's place, and
    only in the courses that list it: staff are often listed under a short name instead.
    """
    names = credentials.addressees(session, email) if email else {}
    reaches = defaultdict(list, {person_id: [Reach(email=email)] for person_id in names})
    is_theirs = (Alias.course_id == Enrolment.course_id) & (Alias.person_id == Enrolment.person_id)
    numbered = select(Enrolment).filter_by(active=True, role=Role.STUDENT).join(Alias, is_theirs)
    numbered = numbered.where(Alias.kind == STUDENT_ID, Alias.key == student_key, ~Alias.is_guess)
    for line in session.scalars(numbered) if student_key else ():
        names.setdefault(line.person_id, line.name)
        reaches[line.person_id].append(Reach(course_id=line.course_id))
    offered = []
    for person_id, name in names.items():
        own = reaches[person_id]
        titles = [
            course.title
            for line, course in memberships(session, person_id)
            if Reach(email=line.email) in own or Reach(course_id=course.id) in own
        ]
        offered.append(
            OfferedLink(name, credentials.issue_link_to(session, person_id, own), titles)
        )
    return offered
