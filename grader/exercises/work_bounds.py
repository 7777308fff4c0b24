"""How much work each case may take: a multiple of the steps that the reference takes on it."""

from dataclasses import replace

from grader.errors import ExerciseError
from grader.exercises.exercise import Exercise
from grader.exercises.layouts import load_solution
from grader.exercises.suite import Batch, FunctionSuite
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import UNCOUNTED_WORK

# On a small case, a few steps of setting up would otherwise decide the verdict.
_SPARE_STEPS = 20


def with_work_bounds(
    sandbox: Sandbox, exercise: Exercise, name: str, suite: FunctionSuite
) -> FunctionSuite:
    """The reference is loaded as a student's file is, so that both are counted alike."""
    manifest = exercise.manifest
    limits, factor = manifest.limits, manifest.functions[name].work
    budget = Budget(limits.call_seconds, limits.function_seconds)

    def bounded(batch: Batch) -> Batch:
        with sandbox.spawn(limits.memory_mib << 20) as child:
            run = load_solution(child, exercise, budget, (UNCOUNTED_WORK,))
            if not run.stop:
                playing = manifest.playing(name)
                run = child.call(manifest.target(name), batch.packed, budget, playing=playing)
        if run.stop:
            raise ExerciseError(
                f"reference.py: {name} is stopped when its work is counted, which slows it down. "
                "Use smaller cases, or raise the [limits] in exercise.toml"
            )
        bounds = (int(factor * run.events[n].work) + _SPARE_STEPS for n in range(len(batch)))
        return Batch(tuple(replace(c, work=b) for c, b in zip(batch.cases, bounds, strict=True)))

    return replace(suite, visible=bounded(suite.visible), hidden=bounded(suite.hidden))
