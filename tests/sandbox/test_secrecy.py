"""What a submission must not know is nowhere in the memory of its process."""

import contextlib
from pathlib import Path

import pytest

from grader.exercises.building import build_suite
from grader.judging.judge import Judge
from grader.sandbox.child import Child
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from tests.support.samples import exercise_of

EXERCISE = exercise_of(
    """
    [functions.helper]
    [functions.stamp]
    uses = ["helper"]
    """,
    """
    def helper(text):
        return text[:1]

    def stamp(text):  # REFERENCE-CODE
        return helper(text) + "expected-value".upper() + text
    """,
    """
    @cases("helper", "stamp")
    def shown(rng):
        return ["a", "visible-input".upper()]

    @cases("helper", "stamp", hidden=True)
    def unseen(rng):
        return ["hidden-input".upper()]
    """,
)


def memory_of(pid):
    parts = []
    with Path(f"/proc/{pid}/mem").open("rb", 0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(edge, 16) for edge in line.split()[0].split("-"))
            if line.split()[1].startswith("rw"):
                with contextlib.suppress(OSError):
                    memory.seek(start)
                    parts.append(memory.read(min(end - start, 2**24)))
    return b"".join(parts)


@pytest.mark.slow
@pytest.mark.parametrize("tier", [Tier.LANDLOCK, Tier.SECCOMP])
def test_a_child_holds_its_own_source_and_inputs_and_nothing_else(tier, monkeypatch):
    words = [b"OWN-SOURCE", b"VISIBLE-INPUT", b"HIDDEN-INPUT"]
    secrets = [b"REFERENCE-CODE", b"EXPECTED-VALUE", b"OTHER-SUBMISSION", b"SERVICE-SECRET"]
    monkeypatch.setenv("GRADER_PASSWORD", "SERVICE-SECRET")
    seen, call = [], Child.call

    def looking(child, function, *arguments, **options):
        run = call(child, function, *arguments, **options)
        if function == "stamp":
            memory = memory_of(child.pid)
            seen.append({word for word in words + secrets if word in memory})
        return run

    with (
        Sandbox(tier) as sandbox,
        Judge(sandbox, EXERCISE, build_suite(sandbox, EXERCISE)) as judge,
    ):
        judge.judge(b"def stamp(text):\n    return 'OTHER-SUBMISSION'\n")
        monkeypatch.setattr(Child, "call", looking)
        judge.judge(b"def stamp(text):\n    return 'OWN-SOURCE' + helper(text)\n")

    assert set().union(*seen) == set(words)
    assert not any({b"VISIBLE-INPUT", b"HIDDEN-INPUT"} <= found for found in seen)
