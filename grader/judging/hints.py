"""Chooses a hint from how a function behaved. No hint is better than a wrong one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from grader.authoring import STOPPED
from grader.exercises.building import without_detail
from grader.exercises.display import show, type_name
from grader.exercises.rules import Kind
from grader.exercises.suite import Case
from grader.judging.array_feedback import array_hint
from grader.judging.comparing import only_kinds_differ, same
from grader.judging.counterexample import Failure, failure_at
from grader.judging.diagnosing.errors import has_attribute
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.inspection import bindings, none_hint
from grader.judging.kept_hints import kept_hint
from grader.judging.marking import Marks, read_answer
from grader.judging.member_hints import WRONG_NUMBER_OF_ARGUMENTS, sharing_hint
from grader.judging.program import StudentFile, asked_for_input, missing_module
from grader.judging.script_hints import changes_an_argument, script_hint
from grader.judging.standard_library import explain_missing_module
from grader.judging.task import Task
from grader.judging.traces import read_trace
from grader.judging.verdict import Line, Message
from grader.sandbox.journal import Activity, Cause, Stop
from grader.sandbox.scripts import GRADED, Script, Step
from grader.sandbox.values import Opaque, Raised, Ref, decode, encode
from grader.text import printable

_BY_EXCEPTION = {"SystemExit": "exits", "RecursionError": "endless_recursion"}
_BY_CAUSE = {
    Cause.CPU: "endless_loop",
    Cause.TOTAL: "too_slow",
    Cause.MEMORY: "endless_growth",
    Cause.IDLE: "waits",
}
_BY_ACTIVITY = {Activity.RECURSING: "endless_recursion", Activity.WAITING: "waits"}
_FOR_A_PROGRAM = {
    "endless_loop": "program_never_ends",
    "too_slow": "program_too_slow",
    "waits": "program_waits",
}
_OUTPUTS_READ = 50


def choose_hint(subject: Subject, failure: Failure, marks: Marks, own: Marks) -> Message | None:
    """`own` is the run that shows this function's own mistakes: with stand-ins, if it had any."""
    if not failure.alone:
        return Message("state_kept")
    if kept := kept_hint(subject.task, own, marks):
        return kept
    if failure.fault is Fault.CHANGED:
        return Message("changed_argument")
    if failure.fault is Fault.WORK:
        return Message("less_work")
    if failure.script and not failure.fault.breaks_a_rule:
        return _for_script(subject, failure, marks, own)
    if failure.fault not in (Fault.ANSWER, Fault.STOPPED):
        return None
    return (
        _certain(subject, failure, marks)
        or _evident_mistake(subject.task, own)
        or _general(subject, failure, marks)
    )


def _for_script(subject: Subject, failure: Failure, marks: Marks, own: Marks) -> Message | None:
    assert failure.script
    hint = _evident_mistake(subject.task, own) or script_hint(subject, failure)
    if not hint and failure.fault in (Fault.ANSWER, Fault.STOPPED):
        hint = (
            _certain(subject, failure, marks)
            or sharing_hint(subject, failure)
            or _general(subject, failure, marks)
        )
    if not hint or hint.authored:
        return hint
    if hint.id == "left_unchanged" and changes_an_argument(marks):
        return None
    if hint.id == "not_allowed":
        return Message("out_of_reach")
    if failure.script.is_program:
        return replace(hint, id=_FOR_A_PROGRAM.get(hint.id, hint.id))
    return hint


def _evident_mistake(task: Task, marks: Marks) -> Message | None:
    """A run that ended early shows neither where the function fails nor where it works.

    Only a loop that was seen to be endless is evidence, and only of a mistake that never ends.
    """
    if marks.is_complete:
        return known_mistake(task, marks)
    if marks.ran_out or not marks.run.stop:
        return None
    never_ends = encode(STOPPED)
    ending = [each.id for each in task.suite.mistakes if never_ends not in each.answers.values()]
    return known_mistake(task, marks, ruled_out=ending)


def known_mistake(task: Task, marks: Marks, ruled_out: Sequence[str] = ()) -> Message | None:
    wrong = {
        n: marks.answer(n)
        for n, fault in marks.faults.items()
        if fault in (Fault.ANSWER, Fault.STOPPED)
        or (marks.batch.cases[n].is_script and not fault.breaks_a_rule)
    }
    # What is stopped at its first case has shown nothing by which to know it.
    if not wrong or (marks.run.stop and not marks.run.answers):
        return None
    hints = {mistake.id: mistake.hint for mistake in task.suite.mistakes}
    exact = next(
        (
            id_
            for id_, answers in task.marker.mistakes.items()
            if answers.keys() == wrong.keys()
            and all(_alike(task, marks.batch.cases[n], answers[n], wrong[n]) for n in wrong)
        ),
        None,
    )
    # Any slip can make every case raise, so that is no likeness. Only a symptom sees the words.
    if exact and always_raises(marks):
        exact = None
    if exact and not has_fields(hints[exact]):
        return Message(exact, authored=hints[exact])
    if any(mistake.has_symptom for mistake in task.suite.mistakes):
        readable = {answer: encode(read_answer(answer)) for answer in set(wrong.values())}
        failures = {index: readable[answer] for index, answer in wrong.items()}
        found = task.host.recognise(task.name, marks.batch, marks.ran, failures, ruled_out)
        if found and found[0] in hints:
            values = {printable(key, 80): printable(value, 200) for key, value in found[1].items()}
            return Message(found[0], values, authored=hints[found[0]])
    return Message(exact, authored=hints[exact]) if exact else None


def has_fields(hint: dict[str, str]) -> bool:
    return any("{" in text for text in hint.values())


def always_raises(marks: Marks) -> bool:
    if marks.passed:
        return False
    failures = (failure_at(marks, n) for n in marks.faults if n < len(marks.run.answers))
    return all(isinstance(failure.got, Raised) for failure in failures)


def _alike(task: Task, case: Case, known: str, answer: str) -> bool:
    if known == answer:
        return True
    if case.is_script:
        return not task.marker.trace_fault(case, known, answer)
    got = read_answer(answer)
    if isinstance(got, Raised):
        return without_detail(answer) == known
    return same(decode(known), got, 1e-9)


def _certain(subject: Subject, failure: Failure, marks: Marks) -> Message | None:
    """Causes that the call itself gives away, and that no pattern of answers could tell better."""
    got, expected = failure.got, failure.expected
    if isinstance(expected, Raised) and not isinstance(got, Raised):
        said = show(got) + failure.events.printed
        named = expected.type in said or (expected.message and expected.message in said)
        if got == Opaque("type"):
            returned = rf"\breturn +{re.escape(expected.type)}\b"
            named = bool(re.search(returned, subject.program.source.text))
        return Message("not_raised", {"type": expected.type}) if named else None
    if expected is None and type(got) in (str, float, int) and _returned_the_output(failure):
        return Message("returned_not_printed")
    if got is None and _printed_the_answer(failure) and _prints_most_answers(marks):
        return Message(
            "printed_not_returned", line=subject.program.source.line(failure.events.printed_line)
        )
    if not isinstance(got, Raised) or failure.stop:
        return None
    is_one_call = not failure.script or failure.script.is_one_call
    if (
        is_one_call
        and got.type == "TypeError"
        and not got.frames
        and WRONG_NUMBER_OF_ARGUMENTS.search(got.message)
    ):
        definition = subject.program.outline.functions[subject.written]
        line = subject.program.source.line(definition.line)
        if "missing" in got.message and (optional := _left_out(subject, failure)):
            return Message("needs_default", {"names": ", ".join(optional)}, line)
        values = {"expected": f"{subject.written}({', '.join(subject.task.suite.parameters)})"}
        return Message("wrong_parameters", values, line)
    files = [*(failure.script.files if failure.script else ()), *subject.task.host.data]
    if files and got.is_a("FileNotFoundError"):
        return Message("no_such_file", {"names": printable(", ".join(files))})
    if module := missing_module(got):
        return explain_missing_module(module, bool(subject.program.source.files))
    unknown = re.search(r"'(\w+)'", got.message) if got.is_a("NameError") else None
    if unknown and has_attribute(failure.events.scene, subject.program.source, unknown[1]):
        return Message("attribute_without_self", {"name": printable(unknown[1], 80)})
    if got.type == "NameError" and (found := re.match(r"name '(\w+)' is not defined", got.message)):
        is_program = failure.script and failure.script.is_program
        if is_program and not subject.program.source.files and bindings(subject.program, found[1]):
            return Message("not_set_yet", {"name": printable(found[1], 80)})
        return _undefined(subject.program, found[1])
    return None


def _left_out(subject: Subject, failure: Failure) -> list[str]:
    """The reference's parameters that the call does not give, and that the student requires."""
    script, suite = failure.script, subject.task.suite
    step = script.steps[0] if script else Step(GRADED, decode(failure.case.arguments))
    return [
        name
        for name in (*suite.parameters[len(step.arguments) :], *suite.keywords)
        if name not in step.keywords and f"'{name}'" in failure.got.message
    ]


def _printed_the_answer(failure: Failure) -> bool:
    printed, answer = failure.events.printed, show(failure.expected, 1000)
    words = re.findall(r"-?\w+", answer)
    if not words:
        return answer in printed
    return re.findall(r"-?\w+", printed)[-len(words) :] == words


def _prints_most_answers(marks: Marks) -> bool:
    """On one small case, a `print` that is there for debugging may show the answer by chance."""
    failures = [failure_at(marks, n) for n in marks.faults if marks.answer(n) == "null"]
    legible = [each for each in failures[:_OUTPUTS_READ] if not each.events.printed.endswith("…")]
    return 2 * sum(map(_printed_the_answer, legible)) >= len(legible)


def _as_printed(value: object) -> str:
    return value if isinstance(value, str) else show(value)


def _returned_the_output(failure: Failure) -> bool:
    wanted = failure.expected_seen.printed.split()
    return bool(wanted) and not failure.seen.printed and _as_printed(failure.got).split() == wanted


def _undefined(program: StudentFile, name: str) -> Message:
    if (definition := program.outline.defs.get(name)) and definition.detail:
        return _out_of_reach(program, name)
    return Message("undefined_name", {"name": printable(name, 80)})


def _general(subject: Subject, failure: Failure, marks: Marks) -> Message | None:
    got, expected = failure.got, failure.expected
    if failure.stop:
        return _stop_hint(failure.stop, subject.program)
    if isinstance(got, Raised):
        if "'tuple' object does" in got.message and any(
            e.changed for e in marks.run.events.values()
        ):
            return Message("changed_argument")
        # The system's refusals have a number, which a student's own `raise` does not.
        is_refused = got.is_a("PermissionError") and got.message.startswith("[Errno")
        if is_refused or "start new thread" in got.message:
            return Message("not_allowed")
        if asked_for_input(got):
            return Message("reads_input")
        return next((Message(id_) for name, id_ in _BY_EXCEPTION.items() if got.is_a(name)), None)
    if isinstance(expected, Raised) or (failure.script and failure.script.is_program):
        return None
    if isinstance(expected, Opaque):  # an object, which the script keeps
        return Message("no_return") if got == Opaque("NoneType") else None
    types = {"got": type_name(got), "expected": type_name(expected)}
    if isinstance(got, Opaque) and got.why != "other":
        return Message(f"answer_too_{got.why}", types)
    if "checker" not in subject.task.suite.hooks and (
        hint := array_hint(expected, got, subject.task.rules.tolerance)
    ):
        return hint
    if kinds := only_kinds_differ(expected, got):
        id_ = "wrong_type" if kinds == tuple(types.values()) else "wrong_type_inside"
        return Message(id_, dict(zip(types, kinds, strict=True)))
    if type(got) is int and type(expected) is float:
        return None
    if got is not None and "checker" in subject.task.suite.hooks:  # it may accept other types
        return None
    # Where this type is sometimes right, returning it here is a wrong choice and not a slip.
    if any(type(answer) is type(got) for answer in _right_answers(subject, failure, marks)):
        return None
    if got is None:
        is_one_call = not failure.script or failure.script.is_one_call
        return none_hint(subject.program, subject.written) if is_one_call else Message("no_return")
    if expected is None and failure.script:
        return Message("should_not_return")
    return None if isinstance(expected, Opaque | Ref) else Message("wrong_type", types)


def _right_answers(subject: Subject, failure: Failure, marks: Marks) -> Iterator[Any]:
    """All that the function gives in the suite or, in a script, what the failing step calls."""

    def called(step: Step) -> str:
        return step.member or step.target

    wanted = called(failure.script.steps[failure.step]) if failure.script else GRADED
    cases = (*marks.batch.cases, *subject.task.suite.hidden.cases)
    yield from map(decode, {case.expected for case in cases if not case.is_script})
    for case in (case for case in cases if case.is_script):
        steps, trace = (
            Script.from_data(decode(case.arguments)).steps,
            read_trace(decode(case.expected)),
        )
        yield from (
            seen.outcome for step, seen in zip(steps, trace, strict=False) if called(step) == wanted
        )


def _stop_hint(stop: Stop, program: StudentFile) -> Message | None:
    if stop.cause is Cause.CRASH and re.search(
        r"(?m)^[^#\n]*setrecursionlimit\(", program.source.text
    ):
        return Message("recursion_limit_set")
    if stop.activity in _BY_ACTIVITY:
        return Message(_BY_ACTIVITY[stop.activity])
    return Message(_BY_CAUSE[stop.cause]) if stop.cause in _BY_CAUSE else None


def missing_hint(task: Task, program: StudentFile) -> Message | None:
    if task.rules.kind is not Kind.FUNCTION:
        return _missing_class_hint(task, program)
    aliases, outline = task.manifest.aliases(task.name), program.outline
    for alias in aliases:
        if definition := outline.defs.get(alias):
            line = program.source.line(definition.line)
            if alias in outline.values and definition.detail in ("", "if"):
                values = {"name": alias, "type": outline.values[alias].detail}
                return Message(
                    "name_reused", values, _reuse(program, alias, definition.line) or line
                )
            if definition.detail:
                return _out_of_reach(program, alias)
            return Message("never_defined", {"name": alias}, line)
    own = [name for name, definition in outline.functions.items() if definition.line]
    others = _not_asked_for(task, own)
    for alias in aliases:
        within = [name for name in others if alias.lower() in name.split("_")]
        if close := get_close_matches(alias.lower(), others, 1, 0.75) or within:
            found = others[close[0]]
            line = program.source.line(outline.functions[found].line)
            return Message("misspelt_name", {"found": found, "name": alias}, line)
    return None


def _missing_class_hint(task: Task, program: StudentFile) -> Message | None:
    aliases, outline = task.manifest.aliases(task.name), program.outline
    for alias in aliases:
        if definition := outline.classes.get(alias):
            line, values = program.source.line(definition.line), {"name": alias}
            if alias in outline.values:
                reuse = _reuse(program, alias, definition.line)
                return Message("class_name_reused", values, reuse or line)
            return Message("class_indented" if definition.detail else "never_defined", values, line)
    others = _not_asked_for(task, outline.classes)
    for alias in aliases:
        if close := get_close_matches(alias.lower(), others, 1, 0.75):
            found = others[close[0]]
            line = program.source.line(outline.classes[found].line)
            return Message("misspelt_class", {"found": found, "name": alias}, line)
    return None


def _not_asked_for(task: Task, names: Iterable[str]) -> dict[str, str]:
    """Those of the student's names that could be slips, by their lower-case form."""
    taken = {alias for name in task.manifest.functions for alias in task.manifest.aliases(name)}
    return {name.lower(): name for name in names if name not in taken}


def _reuse(program: StudentFile, name: str, defined_at: int) -> Line | None:
    """The first line below a definition that gives its name to something else."""
    later = (
        binding.line
        for binding in bindings(program, name, defined_at)
        if binding.line > defined_at and not binding.in_main_block
    )
    return program.source.line(next(later, 0))


def _out_of_reach(program: StudentFile, name: str) -> Message:
    line, outer = program.outline.defs[name]
    id_ = "defined_in_block" if outer == "if" else "defined_inside"
    return Message(id_, {"name": name, "outer": outer}, program.source.line(line))
