"""Mends the roster by what a file or a launch shows: one student on two lines, or two on one."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.people import guesses, merging
from grader.people.accounts import AccountMatcher
from grader.people.identifiers import ExternalIdentity
from grader.people.matching import Match, Matcher
from grader.people.namesakes import doubtful_guesses
from grader.people.register import Register
from grader.people.roster_index import Id
from grader.store.database import Database
from grader.store.locks import lock_roster
from grader.store.models import Course, Enrolment
from grader.store.slices import write_in_slices


def take_back_guesses(
    session: Session, course: Course, wrong: Sequence[Id], actor_id: int | None
) -> list[str]:
    """Gives what was done, in words. Another request may have done some of it already."""
    if not wrong:
        return []
    lock_roster(session, course.id)
    holders = (ExternalIdentity({kind: key}) for kind, key in wrong)
    standing = Register.around_all(session, course.id, list(holders)).guesses
    return [guesses.take_back(session, course, id_, actor_id) for id_ in wrong if id_ in standing]


def join(
    session: Session, course: Course, lines: Sequence[Enrolment], actor_id: int | None
) -> list[str]:
    """Merges the lines into the first. Gives what was done, or why it could not be, in words."""
    kept, remarks = lines[0], []
    for gone in lines[1:]:
        both = f"{gone.student} and {kept.name} ({kept.student})"
        try:
            with session.begin_nested():
                merging.merge(session, course, gone, kept, actor_id)
        except InputError as error:
            remarks.append(f"{both} are one student, and could not be merged: {error}.")
        else:
            remarks.append(f"Merged, since one row has the ids of both: {both}.")
    return remarks


def join_people(
    session: Session, course: Course, groups: Sequence[Sequence[int]], actor_id: int | None
) -> list[str]:
    remarks = []
    for people in groups:
        lock_roster(session, course.id)
        lines = Register.around_all(session, course.id, people=people).lines
        if all(person_id in lines for person_id in people):
            remarks += join(session, course, [lines[each] for each in people], actor_id)
    return remarks


def to_join(matches: Sequence[Match]) -> list[list[int]]:
    return [[line.person_id for line in each.lines] for each in matches if len(each.lines) > 1]


def reconcile(
    session: Session, course: Course, batch: Sequence[ExternalIdentity], actor_id: int | None
) -> list[str]:
    """For a gradebook's rows, in the caller's transaction. Gives what was done, in words."""
    matcher = Matcher(Register(session, course.id), batch)
    if remarks := take_back_guesses(session, course, matcher.wrong_guesses, actor_id):
        matcher = Matcher(Register(session, course.id), batch)
    return remarks + join_people(session, course, to_join(matcher.match_all()), actor_id)


def reconcile_in_slices(
    database: Database, course: Course, batch: Sequence[ExternalIdentity], actor_id: int | None
) -> list[str]:
    with database.reading() as session:
        wrong = Matcher(Register(session, course.id), batch).wrong_guesses
    remarks = take_back_in_slices(database, course, wrong, actor_id)
    with database.reading() as session:
        groups = to_join(Register(session, course.id).match_all(batch))
    return remarks + join_in_slices(database, course, groups, actor_id)


_AT_ONCE = 5  # each takes some dozens of statements


def take_back_in_slices(
    database: Database, course: Course, wrong: Sequence[Id], actor_id: int | None
) -> list[str]:
    def write(session: Session, part: Sequence[Id]) -> list[str]:
        return take_back_guesses(session, course, part, actor_id)

    return [each for part in write_in_slices(database, wrong, write, _AT_ONCE) for each in part]


def join_in_slices(
    database: Database, course: Course, groups: Sequence[Sequence[int]], actor_id: int | None
) -> list[str]:
    def write(session: Session, part: Sequence[Sequence[int]]) -> list[str]:
        return join_people(session, course, part, actor_id)

    return [each for part in write_in_slices(database, groups, write, _AT_ONCE) for each in part]


def heed_namesakes(
    session: Session, course: Course, actor_id: int | None, name: str | None = None
) -> list[str]:
    """Call it after adding or renaming people. Gives what was done, in words."""
    return take_back_guesses(session, course, doubtful_guesses(session, course.id, name), actor_id)


def heed_namesakes_in_slices(database: Database, course: Course, actor_id: int | None) -> list[str]:
    with database.reading() as session:
        doubtful = doubtful_guesses(session, course.id)
    return take_back_in_slices(database, course, doubtful, actor_id)


def register_for_launch(session: Session, course: Course, seen: ExternalIdentity) -> Register:
    """The people around a launch, once they agree with it. Hold the roster's lock."""
    register = Register.around(session, course.id, seen)
    if take_back_guesses(session, course, _refuted(AccountMatcher(register, [seen])), None):
        register = Register.around(session, course.id, seen)
    if len(lines := AccountMatcher(register).for_account(seen).lines) > 1:
        join(session, course, lines, None)
        register = Register.around(session, course.id, seen)
    return register


def reconcile_with_platform(
    database: Database, course: Course, students: Sequence[ExternalIdentity]
) -> None:
    """The same for the platform's own roster, which also shows ids that have changed hands."""

    def release(session: Session, part: Sequence[tuple[Id, str]]) -> None:
        lock_roster(session, course.id)
        holders = [ExternalIdentity({kind: key}) for (kind, key), _ in part]
        register = Register.around_all(session, course.id, holders)
        for id_, instead in part:
            register.release(id_, instead)

    with database.reading() as session:
        matcher = AccountMatcher(Register(session, course.id), students)
        wrong, passed_on = _refuted(matcher), matcher.passed_on()
        groups = to_join([matcher.for_account(seen) for seen in students])
    write_in_slices(database, passed_on, release)
    take_back_in_slices(database, course, wrong, None)
    join_in_slices(database, course, groups, None)


def _refuted(matcher: AccountMatcher) -> list[Id]:
    return sorted({*matcher.wrong_guesses, *matcher.unproved_guesses()})
