"""Hints on a class and its members. The code is read only to explain what a step was seen to do."""

import re
from difflib import get_close_matches

from grader.exercises.display import type_name
from grader.judging.comparing import same
from grader.judging.counterexample import Failure
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.inspection import member_slips
from grader.judging.verdict import Message
from grader.sandbox.scripts import GRADED, OPERATORS, Script
from grader.sandbox.values import Opaque, Raised, decode, encode, is_plain
from grader.text import printable

WRONG_NUMBER_OF_ARGUMENTS = re.compile(r"takes .*arguments?\b|missing \d+ required")
_MISFIT_CALL = re.compile(f"{WRONG_NUMBER_OF_ARGUMENTS.pattern}|unexpected keyword")
# Of a special method. The second wording in each is that of Python 3.15.
WRONG_KIND_RETURNED = re.compile(r"returned non-|__\(\) must return an? ")
_NO_ITERATOR = re.compile(r"returned non-iterator|must return an iterator")
_NO_TEXT = re.compile(r"returned non-string \(type NoneType\)|must return a str, not NoneType")
_DEFAULT_TEXT = re.compile(r"<[\w.]+ object at 0x")
_NO_ATTRIBUTE = re.compile(r"'(\w+)' object has no attribute '(\w+)'")
_WHY_ABSENT = {"outside": "method_outside", "nested": "method_nested", "local": "self_left_out"}
_WHY_NOT_CALLABLE = {"property": "method_is_property", "hidden": "method_hidden"}


def member_hint(subject: Subject, failure: Failure, script: Script) -> Message | None:
    step, got = script.steps[failure.step], failure.got
    owner = _owner(subject, failure, script)
    if isinstance(got, Raised):
        if got.is_a("AttributeError") and (found := _NO_ATTRIBUTE.match(got.message)):
            if never_run := _misspelt_init(subject, found[1]):
                return never_run
            if found[2] == step.member and not got.frames:
                return _absent(subject, found[1], step.member)
            return _slip(subject, found[1], found[2], _WHY_ABSENT)
        is_refused = got.type == "TypeError" and not got.frames
        return _about_refusal(subject, failure, script, owner) if is_refused else None
    if isinstance(got, str) and _DEFAULT_TEXT.match(got) and step.member in OPERATORS:
        return _absent(subject, owner, step.member)
    if step.member in ("__eq__", "__ne__") and isinstance(got, bool):
        members = {"__eq__", step.member}
        if all("nowhere" in member_slips(subject.program, owner, each) for each in members):
            return _misspelt(subject, owner, "__eq__") or Message("no_equality")
    if step.bind and isinstance(failure.expected, Opaque) and got != Opaque("NoneType"):
        types = {"got": _class_of(subject, got), "expected": _class_of(subject, failure.expected)}
        return Message("wrong_type", types) if types["got"] != types["expected"] else None
    return None


def _class_of(subject: Subject, kept: object) -> str:
    return subject.written if kept == Opaque(GRADED) else type_name(kept)


def _owner(subject: Subject, failure: Failure, script: Script) -> str:
    """The class of the object that the failing step works on, or else the graded one."""
    name = script.steps[failure.step].owner
    earlier = zip(script.steps, failure.earlier_steps, strict=False)
    kept = (seen.outcome for step, seen in earlier if name and step.bind == name)
    return _class_of(subject, next(kept, Opaque(GRADED)))


def _about_refusal(
    subject: Subject, failure: Failure, script: Script, owner: str
) -> Message | None:
    """For a `TypeError` that Python raised outside the student's code."""
    step, words, program = script.steps[failure.step], failure.got.message, subject.program
    if _NO_ITERATOR.search(words):
        return Message("iterator_needed")
    if _NO_TEXT.search(words):
        if failure.events.printed.rstrip().endswith(str(failure.expected)):
            line = program.source.line(failure.events.printed_line)
            return Message("printed_not_returned", line=line)
        return Message("no_return")
    if step.member in OPERATORS:
        definition = program.outline.defs.get(step.member)
        if not definition:
            has_run = "returned" in words or WRONG_KIND_RETURNED.search(words)
            return None if has_run else _absent(subject, owner, step.member)
        if not _MISFIT_CALL.search(words):
            return _slip(subject, owner, step.member, _WHY_ABSENT)
    if words.endswith("object is not callable"):
        return _slip(subject, owner, step.member, _WHY_NOT_CALLABLE)
    if not _MISFIT_CALL.search(words):
        return None
    name = "__init__" if step.target == GRADED and step.bind else step.member
    if name == "__init__" and words.endswith("takes no arguments"):
        return _absent(subject, owner, name)
    definition = program.outline.defs.get(name or step.target.replace(GRADED, subject.written))
    # Another class may have a method of that name too.
    is_own = definition and definition.detail == (owner if name else "")
    line = program.source.line(definition.line) if definition and is_own else None
    if "unexpected keyword" in words:
        return Message("keyword_not_taken", line=line)
    return Message("method_parameters", {"name": name}, line) if name and definition else None


def _slip(subject: Subject, owner: str, member: str, hints: dict[str, str]) -> Message | None:
    slips = member_slips(subject.program, owner, member)
    for slip, id_ in hints.items():
        if slip in slips:
            line = subject.program.source.line(slips[slip])
            return Message(id_, {"name": printable(member, 80)}, line)
    return None


def _absent(subject: Subject, owner: str, member: str) -> Message:
    return (
        _slip(subject, owner, member, _WHY_ABSENT)
        or _misspelt(subject, owner, member)
        or Message("no_such_member", {"name": printable(member, 80)})
    )


def _misspelt_init(subject: Subject, owner: str) -> Message | None:
    """If it takes no arguments, an object is made without complaint, and lacks its attributes."""
    hint = _misspelt(subject, owner, "__init__")  # first, since reading the class takes a child
    return hint if hint and "nowhere" in member_slips(subject.program, owner, "__init__") else None


def _misspelt(subject: Subject, owner: str, member: str) -> Message | None:
    """A name that Python or the exercise uses is no slip, except `__int__` for `__init__`."""
    defs, taken = subject.program.outline.defs, {"__init__", member, *OPERATORS}
    taken -= {"__int__"} if member == "__init__" else set()
    own = {
        _stem(name): name
        for name, definition in defs.items()
        if definition.detail == owner and name not in taken
    }
    for stem in get_close_matches(_stem(member), own, 3, 0.66 if member in OPERATORS else 0.75):
        if not _is_asked_for(subject, found := own[stem]):
            line = subject.program.source.line(defs[found].line)
            return Message("misspelt_member", {"found": found, "name": printable(member, 80)}, line)
    return None


def _stem(name: str) -> str:
    """With their underscores, all special names look alike."""
    return name.strip("_").lower()


def _is_asked_for(subject: Subject, member: str) -> bool:
    task = subject.task
    if any(name.endswith(f".{member}") for name in task.manifest.functions):
        return True
    cases = (case for case in task.suite.visible.cases if case.is_script)
    scripts = (Script.from_data(decode(case.arguments)) for case in cases)
    return any(step.member == member for script in scripts for step in script.steps)


def sharing_hint(subject: Subject, failure: Failure) -> Message | None:
    """Seen by running: the last step is right once what other objects did is left out."""
    script = failure.script
    if not script or failure.fault is not Fault.ANSWER or not is_plain(encode(failure.got)):
        return None
    steps = script.steps[: failure.step + 1]
    own = [step for step in steps if steps[-1].owner in (step.owner, step.bind)]
    others = [step for step in steps if step not in own]
    is_apart = all(step.names_needed() <= {steps[-1].owner} for step in own) and not any(
        steps[-1].owner in step.names_needed() for step in others
    )
    if not (steps[-1].owner and others and is_apart):
        return None
    alone = subject.task.answered(
        [encode(Script(tuple(own), script.stdin, script.files).to_data())]
    )
    if not alone or subject.run_alone(alone).faults:
        return None
    # Objects may be meant to share something, such as a counter.
    expected = Failure(
        alone.cases[0], Fault.ANSWER, "null", failure.events, None, step=len(own) - 1
    ).expected
    return Message("shared_between_objects") if same(expected, failure.expected, 0) else None
