"""Builds and proves the exercise that `assign` or `regrade start` names."""

from collections.abc import Collection

from grader.checking.built_ins import is_built_in
from grader.checking.check import prove
from grader.cli import machine
from grader.courses.local_exercises import LocalExercise
from grader.exercises.exercise import load_exercise, locate
from grader.exercises.packing import load_samples, pack
from grader.settings import Settings


def prepare_exercise(
    name: str, settings: Settings, no_sandbox: bool, in_use: Collection[str | None] = ()
) -> LocalExercise:
    """Mutants are left to `grader check`: they take far longer than a command should.

    `in_use` are the versions that it is to replace. If it is each of those, it needs no proof.
    """
    folder = locate(name)
    exercise = load_exercise(folder)
    suite = machine.suite_of(exercise, settings, no_sandbox)
    if is_built_in(exercise.version) or set(in_use) == {exercise.version}:
        return LocalExercise(exercise, suite, b"", None)
    samples, tier = load_samples(folder), machine.tier(settings, no_sandbox)
    found = list(prove(exercise, suite, samples, tier, jobs=1, try_mutants=False))
    return LocalExercise(exercise, suite, pack(exercise, samples), found)
