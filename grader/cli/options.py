"""Arguments and options that several commands take, and the codes that they exit with."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from grader.language import Language

ALL_WELL, NOT_ALL, COULD_NOT = 0, 1, 2


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GRADESCOPE = "gradescope"


Exercise = Annotated[str, Argument(metavar="EXERCISE", help="A built-in name, or a folder.")]
Assignment = Annotated[str, Argument(metavar="COURSE/ASSIGNMENT", help="Such as cs101/week3.")]
Paths = Annotated[list[str], Argument(metavar="PATH", help="Files, or folders of them.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Lang = Annotated[Language, Option(case_sensitive=False, help="The feedback's language.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only the summary table.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, max=256, help="Default: one a core.")]
Slots = Annotated[
    int | None, Option("--concurrency", "-c", min=1, max=256, help="Default: one a core.")
]
Port = Annotated[int, Option(min=0, max=65535, help="The web service's port.")]
NoSandbox = Annotated[bool, Option("--no-sandbox", help="Only for code that you trust.")]
ZipEncoding = Annotated[
    str, Option(metavar="E", help="Of the names in a zip that does not say, such as cp852.")
]
Wait = Annotated[bool, Option("--wait", help="Wait until all is judged.")]
AcceptProblems = Annotated[
    bool, Option("--accept-problems", help="Use the exercise though its check finds problems.")
]
Server = Annotated[
    str, Option(metavar="URL", help="Work on this server, with the token in GRADER_TOKEN.")
]
