"""Finds the guesses that no longer hold, because the roster now has two students of that name.

It looks at the roster as it stands, so it does not matter how or when the second one came.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.people.identifiers import FILE_NAME, ROSTER_ID, STUDENT_ID, spellings
from grader.people.roster_index import INTERCHANGEABLE, Id, RosterIndex
from grader.store.database import among
from grader.store.models import Alias, Enrolment, Role


def doubtful_guesses(session: Session, course_id: int, name: str | None = None) -> list[Id]:
    """With a `name`, only those that were made by it."""
    query = select(Alias.kind, Alias.key, Alias.person_id)
    if not (guessed := session.execute(query.filter_by(course_id=course_id, is_guess=True)).all()):
        return []
    students = select(Enrolment.person_id, Enrolment.name).filter_by(
        course_id=course_id, role=Role.STUDENT, is_test_user=False
    )
    spelt = {person_id: spellings(each) for person_id, each in session.execute(students)}
    bearers = defaultdict(set)
    for person_id, own in spelt.items():
        for spelling in own:
            bearers[spelling].add(person_id)

    wanted, contested = spellings(name or ""), []
    for kind, key, person_id in guessed:
        by = spellings(key) if kind == FILE_NAME else spelt.get(person_id, set())
        others = {each for spelling in by for each in bearers[spelling]} - {person_id}
        if others and (name is None or by & wanted):
            contested.append(((kind, key), person_id, others))
    if not contested:
        return []

    people = {each for _, person_id, others in contested for each in (person_id, *others)}
    index = RosterIndex(session, course_id, among(Enrolment.person_id, people))
    return sorted(
        guess
        for guess, person_id, others in contested
        if _is_in_doubt(index, guess, index.lines[person_id], [index.lines[x] for x in others])
    )


def _is_in_doubt(
    index: RosterIndex, guess: Id, line: Enrolment, namesakes: Sequence[Enrolment]
) -> bool:
    """One student who is on the roster twice raises none. Nor does another who has their own id."""
    kind, _ = guess
    rivals = [
        other
        for other in namesakes
        if not (kind in _sure_kinds(index, other) and _are_surely_two(index, line, other))
    ]
    return any(
        index.tells_apart(one, other) or _have_a_number_each(index, one, other)
        for one, other in combinations([line, *rivals], 2)
    )


def _sure_kinds(index: RosterIndex, line: Enrolment) -> set[str]:
    ids = index.ids_of(line)
    return {kind for kind in ids if any((kind, key) not in index.guesses for key in ids[kind])}


def _are_surely_two(index: RosterIndex, one: Enrolment, other: Enrolment) -> bool:
    shared = _sure_kinds(index, one) & _sure_kinds(index, other)
    return bool(shared - set(INTERCHANGEABLE)) or _have_a_number_each(index, one, other)


def _have_a_number_each(index: RosterIndex, one: Enrolment, other: Enrolment) -> bool:
    """From one list, since one student may have another number in each."""
    return any(
        index.issued_keys(one, kind) and index.issued_keys(other, kind)
        for kind in (STUDENT_ID, ROSTER_ID)
    )
