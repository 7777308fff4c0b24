"""The inputs that a program's statement shows, each in a code block that is marked `input`."""

import re
from collections.abc import Iterator

from grader.exercises.inside.admitting import Yield, copied
from grader.exercises.inside.statements import is_statement
from grader.script_writing import run

# Every block is matched, so that one which is only quoted inside another is passed over.
_BLOCK = re.compile(
    r"^(?P<indent> *)(?P<fence>(?P<sign>[`~])(?P=sign){2,}+)(?P<mark>[^`\n]*)\n"
    r"(?P<body>(?:.*\n)*?) *(?P=fence)(?P=sign)* *$",
    re.MULTILINE,
)


def input_examples(files: dict[str, str]) -> Iterator[tuple[Yield, str]]:
    """Each case with its place."""
    for file in filter(is_statement, files):
        text = files[file].replace("\r\n", "\n")
        for block in _BLOCK.finditer(text):
            if block["mark"].strip() == "input":
                lines = [each.removeprefix(block["indent"]) for each in block["body"].split("\n")]
                number = text.count("\n", 0, block.start()) + 1
                yield copied(run(*lines[:-1])), f"{file}, line {number}"
