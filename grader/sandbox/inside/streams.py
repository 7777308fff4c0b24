"""A child's standard streams: input is empty, output goes to the journal, and errors go nowhere."""

import contextlib
import io
import sys
from typing import Any

from grader.sandbox.inside.reporting import Journal, Output


class _Discard(Output):
    def write(self, text: str) -> int:
        return len(text)


def connect(journal: Journal) -> None:
    empty, errors = io.TextIOWrapper(io.BytesIO(), "utf-8"), _Discard()
    # Code that has caught its own output puts `sys.__stdout__` back afterwards.
    for name, stream in {"stdin": empty, "stdout": journal, "stderr": errors}.items():
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def swap(stdin: Any, stdout: Any) -> tuple[Any, Any]:
    """Gives the streams that these take the place of."""
    earlier, names = (sys.stdin, sys.stdout), vars(sys)
    names["stdin"] = names["__stdin__"] = stdin
    names["stdout"] = names["__stdout__"] = stdout
    return earlier


def flush(journal: Output) -> None:
    """A `sys.stdout` of the student's own holds text back, which belongs to the step that ends."""
    if getattr(sys, "stdout", journal) is not journal:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
