"""Limits hold from outside, a child cannot cause a grader error, and processes end together."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from grader.exercises.building import build_suite
from grader.judging.judge import Judge
from grader.sandbox import launcher, selftest
from grader.sandbox.child import SandboxError, pack
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import Tier
from tests.support.command import descendants, state
from tests.support.samples import DOUBLE, doubling
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

LOOP = "def spin():\n    while True: pass\n"
INSIDE = """
import gc, os, signal, sys
journal = sys.stdout._memory
[channel] = [o._descriptor for o in gc.get_objects() if type(o).__name__ == "Channel"]
"""
FORGERIES = {
    "half a message": "os.write(channel, b'do'); os._exit(0)",
    "done too early": "os.write(channel, b'done\\n'); os._exit(0)",
    "a flood of bytes": "while True: os.write(channel, b'x' * 99999)",
    "a flood of questions": "while True: os.write(channel, b'?double [\"t\",1]\\n')",
    "a closed socket": "os.close(channel)\n    while True: pass",
    "a journal of noise": "journal[:9] = b'\\xff' * 9; os.write(channel, b'done\\n'); os._exit(0)",
    "extra answers": "[sys.stdout.answer('0') for _ in range(99)]",
    "a pickle": "sys.stdout.answer('cos\\\\nsystem\\\\n.'); os._exit(0)",
    "steps that never end": "while True: sys.stdout._header[1] += 1",
    "a deep answer": "sys.stdout.answer('[' * 10**6); os._exit(0)",
    "a lying line number": "sys.stdout.event('#>9999999 x'); raise SystemExit",
    "a segmentation fault": "import ctypes; ctypes.string_at(0)",
    "abort": "os.abort()",
    "blocked signals": "signal.pthread_sigmask(0, range(1, 32))\n    while True: pass",
}


@pytest.mark.parametrize("name", FORGERIES)
@pytest.mark.parametrize("where", ["in a call", "while loading"])
def test_whatever_a_child_sends_the_failure_is_its_own(judge_for, name, where):
    judge = judge_for(doubling(limits="call_seconds = 0.05\nfunction_seconds = 0.2"))
    source = f"{INSIDE}\ndef double(n):\n    {FORGERIES[name]}\n"
    verdict = judge(source + ("double(1)\n" if where == "while loading" else ""))
    assert verdict.score == 0
    assert "AttributeError" not in repr(verdict), "the forgery did not reach its target"
    assert judge(DOUBLE).score == 10


@pytest.mark.parametrize(
    ("body", "status", "problem"),
    [
        (
            "while True:\n        try:\n            while True: pass\n        except: pass",
            "timeout",
            "cpu",
        ),
        ("import re; re.match('(a+)+b', 'a' * 99)", "timeout", "cpu"),
        ("sum(range(10**12))", "timeout", "cpu"),
        ("import time; time.sleep(999)", "timeout", "idle"),
        ("return bytearray(300 * 2**20)", "memory", "memory"),
    ],
)
def test_limits_hold_from_outside(judge_for, body, status, problem):
    judge = judge_for(doubling(limits="call_seconds = 0.1"))
    [function] = judge(f"def double(n):\n    {body}\n").functions
    assert (function.status, function.problem.id) == (status, f"stopped_{problem}")
    assert 2 <= function.problem.line.number <= 4


def test_calls_within_their_limit_are_held_to_a_total(judge_for):
    judge = judge_for(doubling(limits="function_seconds = 0.2"))
    busy = "import time\ndef double(n):\n    end = time.process_time() + 0.05\n"
    [function] = judge(
        busy + "    while time.process_time() < end: pass\n    return 2 * n"
    ).functions
    assert (function.status, function.problem.id) == ("timeout", "stopped_total")


def test_memory_within_the_limit_is_granted(judge_for):
    assert judge_for(doubling())("kept = bytearray(200 * 2**20)\n" + DOUBLE).notes == ()


@pytest.mark.parametrize("victim", ["worker", "template"])
def test_children_die_with_their_worker(victim):
    script = (
        "from grader.sandbox.launcher import *; from grader.sandbox.meter import Budget\n"
        f"child = Sandbox().spawn(2**26); child.load({LOOP + 'spin()'!r}, Budget(99, 99))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as worker:
        family = eventually(lambda: len(found := descendants(worker.pid)) == 2 and found)
        eventually(lambda: state(family[1]) == "R")
        os.kill(worker.pid if victim == "worker" else family[0], signal.SIGKILL)
        eventually(lambda: not any(map(state, family)))


def test_a_kill_from_outside_is_never_the_students_failure(sandbox):
    with sandbox.spawn(2**26) as child:
        child.load(LOOP, Budget(5, 5))
        threading.Timer(0.05, os.kill, [child.pid, signal.SIGKILL]).start()
        with pytest.raises(SandboxError):
            child.call("spin", [pack(())], Budget(60, 60))


def test_a_lost_template_is_replaced():
    with (
        Sandbox() as sandbox,
        Judge(sandbox, doubling(), build_suite(sandbox, doubling())) as judge,
    ):
        sandbox.template.kill()
        assert judge.judge(DOUBLE.encode()).score == 10


def test_a_template_outlives_the_thread_that_started_it():
    with Sandbox() as sandbox:
        starter = threading.Thread(target=sandbox.start)
        starter.start()
        starter.join()
        template = sandbox.template
        selftest.require_sound(sandbox)
        assert sandbox.template is template


def test_a_template_that_warms_up_takes_the_tier_that_is_set_later():
    with Sandbox(Tier.NONE) as sandbox:
        sandbox.warm_up()
        template, sandbox.tier = sandbox.template, Tier.SECCOMP
        selftest.require_sound(sandbox)
        assert (sandbox.template, sandbox.landlock_version) == (template, 0)


def test_without_linux_it_refuses_and_points_to_compose(monkeypatch):
    monkeypatch.setattr(launcher.sys, "platform", "darwin")
    with pytest.raises(SandboxError, match="Docker Compose"):
        Sandbox().start()


def test_the_self_test_notices_missing_walls():
    with Sandbox(Tier.NONE) as sandbox:
        failed = [finding.claim for finding in selftest.self_test(sandbox) if not finding.holds]
    assert len(failed) == 6
    assert all("refused" in claim or "memory" in claim for claim in failed)
