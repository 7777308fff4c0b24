"""*Run*: a student's code on their own call or input, or on the statement's examples.

The reference is never asked, so a student cannot use this to learn the right answer to anything.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from grader.diagnosis.playing import play
from grader.diagnosis.results import Help, OwnRun
from grader.exercises.display import show
from grader.exercises.rules import PROGRAM
from grader.judging import describing
from grader.judging.counterexample import confirm, failure_at
from grader.judging.diagnosing.errors import explain_exception
from grader.judging.dialogues import dialogue_of
from grader.judging.function import best_of, defined_names, missing, unjudged
from grader.judging.function_run import Subject
from grader.judging.judge import Judge
from grader.judging.marking import read_answer
from grader.judging.program import StudentFile, asked_for_input, without_addresses
from grader.judging.source import UnreadableError
from grader.judging.task import Task
from grader.judging.traces import read_trace
from grader.judging.verdict import FunctionStatus, FunctionVerdict, Message
from grader.sandbox.journal import Events, Run
from grader.sandbox.scripts import MAIN, TYPED, Script, Step, lines_of
from grader.sandbox.values import Raised

MAX_TYPED_CHARS = 20_000


def run_own(judge: Judge, data: bytes, call: str, stdin: str) -> Help:
    """`call` is run as at Python's prompt. Without one, the file is run as a program."""
    task = judge.tasks.get(PROGRAM) or next(iter(judge.tasks.values()))
    if ">>> " in call:  # an example that is pasted, perhaps with its answer
        call = "\n".join(re.findall(r"(?m)^ *(?:>>>|\.\.\.) (.*)", call)) or call
    step = Step(TYPED, (call,)) if call.strip() else Step(MAIN)
    try:
        program = judge.load(judge.read(data), urgent=False)
    except UnreadableError as error:
        return Help(notes=(error.message,))
    with contextlib.closing(program):
        run = play(task, program, task.manifest.target(task.name), Script((step,), lines_of(stdin)))
        events = run.events.get(0, Events())
        own = OwnRun(dialogue_of(events.dialogue, None), tuple(_problems(task, program, run)))
        # What was skipped in loading matters to a call, while a program runs it all.
        return Help(run=own, notes=tuple(program.failures[:1]) if step.target == TYPED else ())


def _problems(task: Task, program: StudentFile, run: Run) -> Iterator[Message]:
    if run.stop:
        yield describing.stop_message(run.stop, task.budget, program.source.line(run.stop.line))
        return
    error = read_trace(read_answer(run.answers[0]))[0].outcome
    if not isinstance(error, Raised):
        return
    trace = describing.trace_of(program, error)
    line = trace[-1] if trace else None
    if asked_for_input(error):
        yield Message("needs_more_input", line=line)
        return
    yield Message("ends_with_error", {"error": without_addresses(show(error))}, line)
    scene = run.events.get(0, Events()).scene
    yield from filter(None, explain_exception(error, scene, program.source))


def run_examples(judge: Judge, data: bytes) -> Help:
    tasks = [task for task in judge.tasks.values() if task.examples]
    if not tasks:
        return Help(notes=(Message("no_examples"),))
    try:
        program = judge.load(judge.read(data), urgent=False)
    except UnreadableError as error:
        return Help(notes=(error.message,))
    with contextlib.closing(program):
        found = {task.name: _on_examples(task, program) for task in tasks}
    return Help(
        examples=tuple(found[name] for name in tasks[0].manifest.functions if name in found)
    )


def _on_examples(task: Task, program: StudentFile) -> FunctionVerdict:
    blank = replace(unjudged(task), max_score=0, total=len(task.examples), hidden_total=0)
    subjects = [Subject(task, program, written) for written in defined_names(task, program)]
    if not subjects:
        return replace(blank, problem=missing(task, program).problem)
    return best_of([_filled_in(blank, subject) for subject in subjects])


def _filled_in(blank: FunctionVerdict, subject: Subject) -> FunctionVerdict:
    task = subject.task
    marks = subject.run_alone(task.suite.visible.pick(*task.examples))
    verdict = replace(blank, written=subject.shown_name, passed=marks.passed)
    if not marks.faults:
        return replace(verdict, status=FunctionStatus.CORRECT)
    index = next(iter(marks.faults))
    failure = confirm(subject, marks, index) or failure_at(marks, index)
    return replace(
        verdict,
        status=describing.status_of(failure),
        problem=describing.problem_of(subject, failure),
        counterexample=describing.counterexample_of(subject, failure, None),
    )
