"""What a child must know of an exercise's files, to load a student's code or the solution."""

import re
from collections.abc import Sequence

from grader import projects
from grader.exercises.exercise import Exercise
from grader.projects import Heading
from grader.sandbox.child import Child
from grader.sandbox.journal import Run
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import Layout


def homes_of(exercise: Exercise) -> dict[str, str]:
    """The listed file in which each graded name belongs: where the solution defines it."""
    manifest, solution = exercise.manifest, exercise.solution
    homes: dict[str, str] = {}
    for name in manifest.functions if manifest.submission else ():
        word = re.escape(manifest.target(name))
        patterns = (rf"(?m)^(def|class) +{word}\b", rf"(?m)^{word}\b *[:=]")
        found = (path for p in patterns for path, text in solution.items() if re.search(p, text))
        homes |= dict.fromkeys(manifest.aliases(name), next(found, manifest.submission[0]))
    return homes


def layout_of(exercise: Exercise, headings: Sequence[Heading]) -> Layout | None:
    """None for an exercise of one file that supplies nothing."""
    listed = exercise.manifest.submission
    if not listed and not exercise.supplied:
        return None
    sent = {heading.path.lower(): heading.path for heading in reversed(headings)}
    return Layout(
        tuple((path, line) for path, line in headings),
        {name.removesuffix(".py"): sent.get(name.lower(), name) for name in listed},
        {alias: path.removesuffix(".py") for alias, path in homes_of(exercise).items()},
        exercise.supplied,
    )


def load_solution(
    child: Child, exercise: Exercise, budget: Budget, forbidden: tuple[str, ...] = ()
) -> Run:
    """As a student's code is loaded."""
    source, headings = exercise.files["reference.py"], tuple[Heading, ...]()
    if exercise.manifest.submission:
        source, headings = projects.join(exercise.solution)
    return child.load(
        source,
        budget,
        forbidden=forbidden,
        data=exercise.data,
        only_compile=exercise.manifest.is_only_program,
        layout=layout_of(exercise, headings),
    )


def solution_as_sent(exercise: Exercise, changed: dict[str, str] | None = None) -> bytes:
    """As a student would send it. `changed` holds other texts for some of the exercise's files."""
    exercise = Exercise(exercise.files | changed) if changed else exercise
    if not exercise.manifest.submission:
        return exercise.files["reference.py"].encode()
    return projects.join(exercise.solution)[0].encode()
