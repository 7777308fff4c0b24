"""Whose attempts are only trials: the staff's, and those of a platform's test student."""

from sqlalchemy import Select, select

from grader.store.models import Enrolment, Role

# Someone who was taken off the roster keeps their grades, and has them again when they are back.
_GETS_GRADES = (Enrolment.role == Role.STUDENT) & ~Enrolment.is_test_user


def graded_people(course_id: int) -> Select[int]:
    return select(Enrolment.person_id).where(Enrolment.course_id == course_id, _GETS_GRADES)


def people_who_only_try(course_id: int) -> Select[int]:
    return select(Enrolment.person_id).where(Enrolment.course_id == course_id, ~_GETS_GRADES)
