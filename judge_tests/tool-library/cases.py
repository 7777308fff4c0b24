from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid

TOOLS = ("drill", "ladder", "sander", "spade")


@cases("program")
def loans(rng: Random) -> Iterator[Script]:
    """Tools that the library has, and some that it has not."""
    for _ in range(20):
        yield run(rng.choice(TOOLS), rng.randint(0, 60))
    for tool in ("saw", "crane"):
        yield run(tool)


@valid("program")
def is_allowed(script: Script) -> bool:
    tool, *rest = script.stdin
    if tool in TOOLS:
        return len(rest) == 1 and 0 <= int(rest[0]) <= 60
    return tool.isalpha() and tool.islower() and not rest


@valid("fee")
def is_a_loan(tool: str, days: int) -> bool:
    return tool in TOOLS and 0 <= days <= 60
