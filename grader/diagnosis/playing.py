"""Plays one script on a student's file, with all of its dialogue reported."""

from grader.judging.program import StudentFile
from grader.judging.task import Task
from grader.sandbox.child import pack
from grader.sandbox.journal import Cause, Run, Stop
from grader.sandbox.scripts import Script


def play(
    task: Task, program: StudentFile, written: str, script: Script, watched: tuple[str, ...] = ()
) -> Run:
    """In a fresh child, which holds nothing but the file, the public data and this script."""
    if not (child := program.fresh(())):
        return Run([], stop=Stop(Cause.CRASH))
    playing = task.manifest.playing(task.name)._replace(
        sees_printed=True, sees_prompts=False, sees_written=False, sees_arguments=False
    )
    with child:
        return child.call(
            written,
            [pack(script.to_data())],
            task.budget,
            output_limit=task.manifest.limits.output_chars,
            watched=watched,
            playing=playing,
        )
