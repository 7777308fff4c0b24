"""A course's sections, and who is in them. A move to other dates can move a score."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from grader.errors import InputError, NotFoundError
from grader.grades import audit
from grader.grades.watching import watching_all
from grader.people.identifiers import tidy
from grader.store.database import among
from grader.store.locks import lock_roster
from grader.store.models import Assignment, Course, Enrolment, Section, SectionDates, SectionMember
from grader.text import one_line

MAX_SECTIONS, MAX_NAME_CHARS = 500, 100


def section_name(text: str) -> str:
    return one_line(tidy(text), MAX_NAME_CHARS)


def section_key(name: str) -> str:
    return section_name(name).casefold()


def sections_of(session: Session, course_id: int, person_id: int | None = None) -> list[Section]:
    """The course's, or only this person's."""
    query = select(Section).filter_by(course_id=course_id)
    if person_id:
        query = query.join(SectionMember).filter_by(person_id=person_id)
    return sorted(session.scalars(query), key=lambda each: each.key)


def find_section(session: Session, course_id: int, section_id: int | None) -> Section:
    if not (found := session.scalar(select(Section).filter_by(course_id=course_id, id=section_id))):
        raise NotFoundError("this course has no such section")
    return found


def sections_by_person(session: Session, course_id: int) -> defaultdict[int, list[Section]]:
    query = (
        select(SectionMember.person_id, Section).join(Section).where(Section.course_id == course_id)
    )
    found = defaultdict(list)
    for person_id, section in session.execute(query.order_by(Section.key)):
        found[person_id].append(section)
    return found


def people_in(session: Session, section_id: int) -> set[int]:
    return set(session.scalars(select(SectionMember.person_id).filter_by(section_id=section_id)))


def people_beside(session: Session, member: Enrolment) -> set[int]:
    """All who share a section with this member, and the member too."""
    own = select(SectionMember.section_id)
    own = own.filter_by(course_id=member.course_id, person_id=member.person_id)
    beside = select(SectionMember.person_id).where(SectionMember.section_id.in_(own))
    return {member.person_id, *session.scalars(beside)}


def find_or_add(session: Session, course_id: int, names: Iterable[str]) -> dict[str, Section]:
    """All of the course's, by key. Hold the roster's lock."""
    found = {each.key: each for each in sections_of(session, course_id)}
    for name in names:
        if (key := section_key(name)) not in found:
            if not key:
                raise InputError("a section needs a name")
            if len(found) >= MAX_SECTIONS:
                raise InputError(f"a course has at most {MAX_SECTIONS} sections")
            found[key] = Section(course_id=course_id, name=section_name(name), key=key)
            session.add(found[key])
    session.flush()
    return found


def place(
    session: Session,
    course: Course,
    wanted: Mapping[int, Collection[str]],
    actor_id: int | None,
    from_platform: bool | None = False,
) -> set[int]:
    """Puts these people in the named sections, and gives those for whom that is a change.

    They leave the others that the same source put them in or, with None, that any source did.
    Hold the roster's lock.
    """
    if not wanted:
        return set()
    known = find_or_add(session, course.id, (name for own in wanted.values() for name in own))
    pairs = {(p, known[section_key(name)].id) for p, own in wanted.items() for name in own}
    theirs = select(SectionMember).filter_by(course_id=course.id)
    rows = session.scalars(theirs.where(among(SectionMember.person_id, wanted))).all()
    current = {(row.person_id, row.section_id): row for row in rows}
    joining = pairs - current.keys()
    leaving = {
        pair
        for pair in current.keys() - pairs
        if from_platform in (None, current[pair].from_platform)
    }
    if not (moved := {person_id for person_id, _ in joining | leaving}):
        return moved
    dated = _dated_for(session, {section_id for _, section_id in joining | leaving})
    with watching_all(session, dated, actor_id, "Moved to other sections", moved):
        gone = among(SectionMember.id, [current[pair].id for pair in leaving])
        session.execute(delete(SectionMember).where(gone))
        shared = {"course_id": course.id, "from_platform": bool(from_platform)}
        if new := [shared | {"person_id": p, "section_id": id_} for p, id_ in sorted(joining)]:
            session.execute(insert(SectionMember), new)
    for person_id in sorted(moved & {row.person_id for row in rows}):  # a first section is no move
        names = ", ".join(map(section_name, wanted[person_id])) or "none"
        audit.record(session, course, actor_id, f"Sections: {names}", person_id)
    return moved


def _dated_for(session: Session, section_ids: Collection[int]) -> Sequence[Assignment]:
    dated = select(SectionDates.assignment_id).where(among(SectionDates.section_id, section_ids))
    return session.scalars(select(Assignment).where(Assignment.id.in_(dated))).all()


def delete_section(session: Session, course: Course, section_id: int, actor_id: int | None) -> None:
    """Its students have the assignments' own dates again."""
    lock_roster(session, course.id)
    section = find_section(session, course.id, section_id)
    what, dated = f"Section deleted: {section.name}", _dated_for(session, [section.id])
    with watching_all(session, dated, actor_id, what, people_in(session, section.id)):
        session.execute(delete(Section).filter_by(id=section.id))
    audit.record(session, course, actor_id, what)


def set_powers(
    session: Session,
    course: Course,
    assistant: Enrolment,
    is_confined: bool,
    may_extend: bool,
    actor_id: int | None,
) -> None:
    if is_confined != assistant.is_confined:
        what = "Confined to their sections" if is_confined else "Given the whole class"
        audit.record(session, course, actor_id, what, assistant.person_id)
    if may_extend != assistant.may_extend:
        what = f"{'Allowed' if may_extend else 'No longer allowed'} to give extra time"
        audit.record(session, course, actor_id, what, assistant.person_id)
    assistant.is_confined, assistant.may_extend = is_confined, may_extend
