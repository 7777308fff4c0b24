"""How the standard library in the sandbox differs from the one that a student has."""

import os
import re
import sys
from collections.abc import Collection
from pathlib import Path

from grader.judging.verdict import PYTHON_VERSION, Message

_ABSENT_NAME = (
    r"ImportError: cannot import name '(?P<name>\w{1,60})' from '(?P<module>[\w.]{1,60})'",
    r"AttributeError: module '(?P<module>[\w.]{1,60})' has no attribute '(?P<name>\w{1,60})'",
)


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _is_submodule(module: str, name: str) -> bool:
    """Such as `parse` in `urllib`, which is there once it is imported."""
    path = Path(os.__file__).parent.joinpath(*module.split("."), name)
    return path.is_dir() or path.with_suffix(".py").is_file()


def explain_library_error(error: str, own_files: Collection[str] = ()) -> Message | None:
    """For an error, as `Type: message`, that comes of how the standard library is here."""
    for pattern in _ABSENT_NAME:
        found = re.match(pattern, error)
        if found and _is_standard(found["module"]) and f"{found['module']}.py" in own_files:
            return Message("hides_standard_module", {"module": found["module"]})
        if found and _is_standard(found["module"]) and not _is_submodule(**found.groupdict()):
            return Message("not_in_this_python", found.groupdict() | {"version": PYTHON_VERSION})
    if re.match(r"\w+: .*(/zoneinfo/|No time zone found)", error):
        return Message("no_time_zones")
    if re.match(r"ImportError: .*cannot open shared object file", error):
        return Message("no_system_library")
    return None


def explain_missing_module(module: str, is_project: bool = False) -> Message:
    """`curses` fails for want of `_curses`. A dotted name may be a slip, as in `os.paht`."""
    public = module.removeprefix("_")
    if public in sys.stdlib_module_names:
        return Message("standard_module_unavailable", {"module": public})
    if module.endswith(".py"):
        return Message("import_with_ending", {"module": module.removesuffix(".py")})
    if is_project:
        return Message("module_not_sent", {"module": module})
    return Message("unavailable_module", {"module": module})
