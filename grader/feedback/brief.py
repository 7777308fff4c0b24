"""A counterexample on one line, for the staff's lists of groups and of changed grades."""

import re

from grader.feedback.catalogue import is_program, shows_command
from grader.judging.verdict import Counterexample

# A listing wraps a line that rightly raises, so that it can be pasted.
_GUARDED = re.compile(r"(?m)^try: (.*)\nexcept .*: pass$")


def case_in_brief(example: Counterexample, limit: int = 200) -> str:
    parts = []
    if not is_program(example):
        parts.append(_GUARDED.sub(r"\1", example.call).replace("\n", "; "))
    elif shows_command(example):
        parts.append(example.call)
    if example.stdin:
        parts.append(f"input {_joined(example.stdin)}")
    parts += [f"{name} = {_joined(content)}" for name, content in example.files.items()]
    text = " with ".join(parts) or "no input"
    if len(text) <= limit:
        return text
    # Of several lines, the last is the one that fails.
    return f"…{text[1 - limit :]}" if example.step else f"{text[: limit - 1]}…"


def outcome_in_brief(example: Counterexample) -> tuple[str, str, str] | None:
    """A verb, what came, and what was expected. None where the fault is in neither."""
    got, expected = example.got, example.expected
    if example.written_file:
        return f"leaves {example.written_file} as", got or "no file", expected or "no file"
    if example.expected_printed is not None:
        return "prints", _joined(example.printed), _joined(example.expected_printed)
    if got == expected and not expected.endswith("…"):
        return None
    if is_program(example):
        return "gives", _joined(got), _joined(expected)
    return "gives", got or "no answer", expected


def _joined(text: str) -> str:
    return text.removesuffix("\n").replace("\n", " ⏎ ") if text.strip("\n") else "(nothing)"
