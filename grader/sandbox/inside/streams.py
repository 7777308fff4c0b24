"""A child's standard streams: input is empty, output goes to the journal, and errors go nowhere."""

import contextlib
import io
import sys
from typing import Any

from grader.sandbox.inside.reporting import Journal, Output


class _Discard(Output):
    def write(self, text: str) -> int:
        return len(text)


# Made once in the template: making them would cost each child some fifty copied pages.
_EMPTY, _ERRORS = io.TextIOWrapper(io.BytesIO(), "utf-8"), _Discard()


def connect(journal: Journal) -> None:
    swap(_EMPTY, journal)
    vars(sys).update(stderr=_ERRORS, __stderr__=_ERRORS)


def swap(stdin: Any, stdout: Any) -> tuple[Any, Any]:
    """Gives the streams that these take the place of.

    Code that has caught its own output puts `sys.__stdout__` back afterwards.
    """
    earlier, names = (sys.stdin, sys.stdout), vars(sys)
    names["stdin"] = names["__stdin__"] = stdin
    names["stdout"] = names["__stdout__"] = stdout
    return earlier


def flush(journal: Output) -> None:
    """A `sys.stdout` of the student's own holds text back, which belongs to the step that ends."""
    if getattr(sys, "stdout", journal) is not journal:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
