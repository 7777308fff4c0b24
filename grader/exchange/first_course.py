"""The beginners' course that is built in."""

from pathlib import Path

from sqlalchemy.orm import Session

from grader.courses import uploads
from grader.courses.assignments import adopt
from grader.courses.sets import add_part, find_or_create_set
from grader.exchange.course_file import folders_of, parse_plan, read_course_file
from grader.exercises.exercise import built_in, load_exercise
from grader.exercises.packing import pack
from grader.store.models import Assignment, Course, ExerciseVersion

NAME = "first-course"


def first_course_folder() -> Path:
    return built_in()["hidato"].parent


def add_first_course(session: Session, course: Course) -> list[Assignment]:
    """Gives its sets, which are published. An exercise shows once a worker has built its cases."""
    folder, sets = first_course_folder(), []
    for slug, planned in parse_plan(read_course_file(folder)).assignments.items():
        sets.append(whole := find_or_create_set(session, course, slug, planned.title))
        whole.published = True
        for name, path in folders_of(planned, folder).items():
            exercise = load_exercise(path)
            part = add_part(session, whole, name, exercise.title())
            if session.get(ExerciseVersion, exercise.version):
                adopt(session, part, exercise.version)
            else:
                uploads.add_check(session, part, pack(exercise, {})).proves = False
    return sets
