"""Every standard module works in the sandbox, or is on the manual's list and gets a true hint."""

import re
import sys
from importlib.util import find_spec

import pytest

from grader.exercises.building import build_suite
from grader.judging.judge import Judge
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from tests.support.samples import ROOT, doubling

LISTED = re.search(r"```\n(.*?)```", (ROOT / "docs/loading.md").read_text(), re.S)[1].split()
HINTS = ("standard_module_unavailable", "no_system_library")


def with_line(line):
    return f"def double(n):\n    {line}\n    return 2 * n\n"


@pytest.mark.slow
def test_every_standard_module_imports_or_is_listed(judge_for, sandbox):
    judge = judge_for(doubling())
    if sandbox.tier is not Tier.LANDLOCK:
        pytest.skip("this kernel has no Landlock")
    failed = {}
    for module in sorted(sys.stdlib_module_names):
        if not module.startswith("_") and (module in LISTED or find_spec(module)):
            [function] = judge(with_line(f"import {module}")).functions
            if function.status != "correct":
                failed[module] = function.hint and function.hint.id
    assert failed.keys() <= set(LISTED)
    assert "winreg" in failed
    assert set(failed.values()) <= set(HINTS)


@pytest.fixture(scope="module", params=[Tier.LANDLOCK, Tier.SECCOMP])
def judge(request):
    exercise = doubling()
    with (
        Sandbox(request.param) as sandbox,
        Judge(sandbox, exercise, build_suite(sandbox, exercise)) as judge,
    ):
        yield lambda line: judge.judge(with_line(line).encode()).functions[0]


@pytest.mark.parametrize(
    "line",
    [
        "import uuid; assert uuid.uuid4() != uuid.uuid4()",
        "import lzma; assert lzma.decompress(lzma.compress(b'a', preset=0)) == b'a'",
        "import bz2; assert bz2.decompress(bz2.compress(b'a')) == b'a'",
        "import sqlite3; [[n]] = sqlite3.connect(':memory:').execute('select ?', [n])",
        "import platform; assert (platform.system(), platform.node()) == ('Linux', 'localhost')",
        "import zoneinfo",
        "help(len)",
    ],
)
def test_modules_that_lean_on_the_system_work(judge, line):
    assert judge(line).status == "correct"


@pytest.mark.parametrize(
    ("line", "hints"),
    [
        ("import zoneinfo; zoneinfo.ZoneInfo('Europe/Brussels')", ["no_time_zones"]),
        ("import turtle", HINTS),
        ("import math; math.later_addition()", ["not_in_this_python"]),
        ("from itertools import later_addition", ["not_in_this_python"]),
        ("import numpy", ["unavailable_module"]),
    ],
)
def test_what_is_not_there_is_named(judge, line, hints):
    assert judge(line).hint.id in hints
