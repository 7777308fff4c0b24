"""What the parent, the template and a child agree on. Imported on both sides."""

import struct
from enum import StrEnum
from typing import NamedTuple


class Tier(StrEnum):
    """How tightly children are confined."""

    LANDLOCK = "landlock"  # seccomp, and only Python's own library can be read
    SECCOMP = "seccomp"  # seccomp, and no file can be opened
    NONE = "none"  # for one's own code only


# Parent to template: first the tier's name, which it answers with the version of Landlock. From
# then on an order and a number. The template answers each with one number.
ORDER = struct.Struct("=cq")
NUMBER = struct.Struct("=q")
FORK = b"f"  # with the child's memory limit, its socket and its journal; answers the pid
END = b"e"  # with a pid; kills that child
EXAMINE = b"x"  # the same, but answers the exit code if the child was already dead, else 0

# Parent to child: a NUMBER of bytes, then that much marshalled data. Child to parent: lines.
READY = b"ready"
DONE = b"done"
ASK = b"?"  # then a stand-in's name, a space and its encoded arguments
LOOP = b"loop "  # then the line of the loop that the child is in, a space, and maybe one of:
REPEATS = b"repeats"
RECURSES = b"recurses"
EFFECTS = "!"  # starts a stand-in's answer that comes with output or with changes to arguments
MEMORY_EXIT = 77

# The journal starts with the offset of its end and the count of finished steps. Records follow,
# each after a newline: a step's events, which start with one of these marks, then its answer.
JOURNAL_BYTES = 64 * 2**20
HEADER = struct.Struct("=QQ")
EVENT = "#"
PRINTED = "#>"  # line, space, the inside of a JSON string
CHANGED = "#~"  # the call changed its arguments
CALLED = "#+"  # name of a watched function
DEEP = "#v"  # memory ran out deep in a recursion
FORBIDDEN = "#!"  # line, space, name
STATEMENT = "#@"  # line of the top-level statement that starts now, or number of a script's step
SAID = "#<"  # a piece of a dialogue: its `Said`, space, the inside of a JSON string
COMPLAINED = "#2"  # what went to standard error: the inside of a JSON string
WORKED = "#="  # the steps of work that were counted
SCENE = "#x"  # where an exception was raised, and the variables there, encoded
MOMENT = "#s"  # a line that is reached, encoded with its function, variables and returned value
MAX_MOMENTS = 500
ERROR_CHARS = 1000  # of standard error, for each step

# Among the names that are watched, and among those that are forbidden. No Python name is like them.
RECURSION = "<recursion>"
STEPPING = "<lines>"
UNCOUNTED_WORK = "<work>"
LOOPS = ("for", "while")


class Said(StrEnum):
    OUTPUT = "output"
    PROMPT = "prompt"  # of `input()`, where that is not compared
    TYPED = "typed"
    END = "end"  # more input was asked for, and there was none


SUBMISSION_FILE = "submission.py"
PROGRAM_FILE = "program.py"  # in the command that feedback shows, and so in `sys.argv`


class Layout(NamedTuple):
    """Of code that is more than one file. All but the last is empty unless it is a project."""

    headings: tuple[tuple[str, int], ...]  # each file's path, and the line above its own
    listed: dict[str, str]  # the modules that are asked for, with their paths as they were sent
    homes: dict[str, str]  # the listed module in which each graded name belongs
    supplied: dict[str, str]  # the exercise's modules for students: their sources, by path


def is_untrusted_file(filename: str) -> bool:
    """Untrusted code is compiled under relative names. Of all other code, only Cython's is."""
    return not filename.startswith(("/", "<")) and not filename.endswith((".pyx", ".pxi", ".pxd"))
