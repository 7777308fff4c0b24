"""*Watch it run*: the failing call or input, recorded line by line."""

import contextlib
from collections.abc import Iterator

from grader.diagnosis.playing import play
from grader.diagnosis.results import Help, Moment, Recording
from grader.exercises.display import show
from grader.exercises.script_display import Listing, command_of
from grader.exercises.suite import Case
from grader.judging.counterexample import Failure
from grader.judging.describing import stop_message
from grader.judging.faults import Fault
from grader.judging.judge import Judge
from grader.judging.marking import read_answer
from grader.judging.program import StudentFile, without_addresses
from grader.judging.source import SourceCode
from grader.judging.task import Task
from grader.judging.traces import read_trace
from grader.judging.verdict import FunctionVerdict, Message, Piece, PieceKind
from grader.sandbox.journal import Events, Run
from grader.sandbox.protocol import MAX_MOMENTS, STEPPING, Said
from grader.sandbox.scripts import GRADED, Script, Step
from grader.sandbox.values import Raised, decode
from grader.text import printable

_MAX_VARIABLES, _MAX_VALUE, _MAX_OUTPUT = 20, 200, 20_000
_MAX_CHARS = 400_000  # of all variables together


def can_be_watched(function: FunctionVerdict) -> bool:
    """What an instructor's test does is not the student's to see."""
    is_of_a_test = function.problem and "test" in function.problem.values
    return bool(function.counterexample) and not is_of_a_test


def watch(judge: Judge, data: bytes, name: str) -> Help:
    """The file is judged again, since a verdict keeps its failing case only as text."""
    failures: dict[str, Failure] = {}
    verdict = judge.judge(data, urgent=False, shown=failures)
    function = next(each for each in verdict.functions if each.name == name)
    failure = failures.get(name)
    # Without the calls that came before it, such a failure would be shown going right.
    if not can_be_watched(function) or not failure or not (failure.alone or failure.after):
        return Help(notes=(Message("nothing_to_watch"),))
    with contextlib.closing(judge.load(judge.read(data), urgent=False)) as program:
        written = function.written.partition(".")[0]
        return Help(recording=_record(judge.tasks[name], program, written, failure))


def _record(task: Task, program: StudentFile, written: str, failure: Failure) -> Recording:
    script = _as_script(failure.case)
    earlier = _as_script(failure.after).steps if failure.after else ()
    script = Script((*earlier, *script.steps[: failure.step + 1]), script.stdin, script.files)
    run = play(task, program, written, script, (STEPPING,))
    events = run.events.get(0, Events())
    moments = tuple(_moments(events, program.source))
    # What a program reads is shown in its output, as it is typed.
    call = (
        command_of(script)
        if script.is_program
        else "\n".join(Listing(written, script.steps).lines())
    )
    ending = _ending(task, script, run, events)
    is_one_right = "checker" not in task.suite.hooks and task.rules.draws == 1
    if ending.id == "ends_with_answer" and failure.fault is Fault.ANSWER and is_one_right:
        ending = Message(
            "ends_with_wrong_answer", ending.values | {"expected": show(failure.expected)}
        )
    return Recording(call, moments, tuple(_output(events)), ending)


def _as_script(case: Case) -> Script:
    arguments = decode(case.arguments)
    return Script.from_data(arguments) if case.is_script else Script((Step(GRADED, arguments),))


def _moments(events: Events, source: SourceCode) -> Iterator[Moment]:
    room = _MAX_CHARS
    for text, said in events.moments:
        match read_answer(text):
            case (int(number), str(function), dict(variables), str() | None as returned):
                if not (line := source.line(number, function)) or room < 0:
                    continue
                shown = {
                    printable(str(name), 80): printable(str(value), _MAX_VALUE)
                    for name, value in list(variables.items())[:_MAX_VARIABLES]
                }
                room -= len(text)
                yield Moment(line, shown, returned and printable(returned, _MAX_VALUE), said)


def _output(events: Events) -> Iterator[Piece]:
    """One piece for each that was said, so that a moment can count them."""
    room = _MAX_OUTPUT
    for kind, text in events.dialogue:
        if room <= 0:
            return
        kind_of_piece = PieceKind.OUTPUT if kind is Said.END else PieceKind(kind.value)
        yield Piece(kind_of_piece, printable(text, room))
        room -= len(text) + 1


def _ending(task: Task, script: Script, run: Run, events: Events) -> Message:
    if len(events.moments) >= MAX_MOMENTS:
        return Message("recording_cut", {"count": str(MAX_MOMENTS)})
    if run.stop:
        return stop_message(run.stop, task.budget, None)
    outcome = read_trace(read_answer(run.answers[0]))[-1].outcome
    if isinstance(outcome, Raised):
        return Message("ends_with_error", {"error": without_addresses(show(outcome))})
    if script.is_program:
        return Message("program_ends")
    return Message("ends_with_answer", {"answer": show(outcome)})
