"""Takes back an id that a name had tied to the wrong student, with the work that came under it."""

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from grader.grades.watching import watching
from grader.people.identifiers import FILE_NAME, ExternalIdentity
from grader.people.register import Register
from grader.people.roster_index import Id
from grader.store.locks import locked
from grader.store.models import Alias, Assignment, Course, ImportedAs, Override, Submission


def take_back(session: Session, course: Course, guess: Id, actor_id: int | None) -> str:
    """The id gets a line of its own, as if no name had matched. Hold the roster's lock.

    Gives what was done, in words.
    """
    kind, key = guess
    alias = session.scalars(select(Alias).filter_by(course_id=course.id, kind=kind, key=key)).one()
    register = Register.around_all(session, course.id, people=[alias.person_id])
    old = register.lines[alias.person_id]
    shown, under = ("by name", "the name") if kind == FILE_NAME else (key, "the id")
    new = register.add(ExternalIdentity(name=old.name), f"{old.name} [{shown}]")
    alias.person_id, alias.is_guess = new.person_id, False
    what = f"The work under {under} {key} is not surely that of {old.name} ({old.student})"

    imported = Submission.id.in_(select(ImportedAs.submission_id).filter_by(alias_id=alias.id))
    concerned = select(Assignment).where(
        Assignment.id.in_(select(Submission.assignment_id).where(imported))
    )
    for assignment in session.scalars(concerned.order_by(Assignment.id)).all():
        both = [old.person_id, new.person_id]
        with watching(session, locked(session, assignment), actor_id, what, movable=both):
            here = Submission.assignment_id == assignment.id
            session.execute(
                update(Submission).where(here, imported).values(person_id=new.person_id)
            )
            # An override that was given for this work alone goes with it.
            has_own = exists().where(here, Submission.person_id == old.person_id)
            theirs = update(Override).filter_by(
                assignment_id=assignment.id, person_id=old.person_id
            )
            session.execute(theirs.where(~has_own).values(person_id=new.person_id))
    session.flush()
    return f"{what}: it now stands apart."
