"""Reports each line that untrusted code is about to run, with its variables, up to a bound."""

import sys
from types import FrameType
from typing import Any

from grader.sandbox.inside.reporting import Journal
from grader.sandbox.inside.scenes import brief, variables_of
from grader.sandbox.protocol import MAX_MOMENTS, MOMENT, is_untrusted_file
from grader.sandbox.values import encode


class _EnoughSeen(BaseException):
    """Ends the call, which may be an endless one."""


def record_lines(journal: Journal) -> None:
    left = MAX_MOMENTS
    raising: set[int] = set()  # the frames that an exception is leaving

    def enter(frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        # A comprehension is one line to its reader.
        is_inner = code.co_name.startswith("<") and code.co_name != "<module>"
        return note if is_untrusted_file(code.co_filename) and not is_inner else None

    def note(frame: FrameType, event: str, value: object) -> Any:
        nonlocal left
        name, was_raising = frame.f_code.co_name, id(frame) in raising
        (raising.add if event == "exception" else raising.discard)(id(frame))
        is_return = event == "return" and name != "<module>" and not was_raising
        if event == "line" or is_return:
            if not left:
                raise _EnoughSeen
            left -= 1
            returned = brief(value) if is_return else None
            journal.event(MOMENT + encode((frame.f_lineno, name, variables_of(frame), returned)))
        return note

    sys.settrace(enter)
