"""What is said of a function whose run ended early."""

import sys
import time

import pytest

from grader.sandbox.child import pack
from grader.sandbox.journal import Activity, Cause
from grader.sandbox.meter import Budget, Meter
from tests.support.samples import DOUBLE, doubling, exercise_of, one_function

MISTAKES = """
    @mistake("double", en="This works for even numbers only.",
             like=lambda trials: all(t.arguments[0] % 2 for t in trials if t.failed))
    def even_only(n): return n // 2 * 4

    @mistake("double", en="Your loop never moves on.")
    def never_moves_on(n):
        while n: pass
        return 0
"""
QUICK = "call_seconds = 0.1"


def judged(judge, source):
    [function] = judge(source).functions
    return function


@pytest.mark.slow
@pytest.mark.parametrize(
    "slow",
    [
        "for i in range(10**10 * n): pass",
        "for _ in itertools.repeat(0, 10**10 * n): pass",
        "while n and time.process_time() < 99: pass",
        "while n and random.random() > 1e-12: pass",
        "while n and (count := count + 1) < 10**10: pass",
        "while n and tick() < 10**10: pass",
        "sum(range(10**11 * n))",
    ],
)
def test_slow_code_is_not_accused_of_a_known_mistake(judge_for, slow):
    source = f"""
        import itertools, random, time
        def double(n, count=0):
            {slow}
            return 2 * n
        def tick(ticks=[0]):
            ticks[0] += 1
            return ticks[0]
    """
    function = judged(judge_for(doubling(limits=QUICK, mistakes=MISTAKES)), source)
    assert (function.status, function.hint.id) == ("timeout", "endless_loop")
    assert function.problem.line.number == 4


@pytest.mark.slow
def test_an_endless_generator_is_no_endless_loop(judge_for):
    source = """
        from itertools import islice
        def double(n): return sum(islice(zeros(), 10**10 * n)) + 2 * n
        def zeros():
            while True:
                yield 0
    """
    judge = judge_for(doubling(limits=QUICK, mistakes=MISTAKES))
    assert judged(judge, source).hint.id == "endless_loop"


@pytest.mark.slow
def test_a_loop_in_which_nothing_changes_is_evidence_only_of_an_endless_mistake(judge_for):
    judge = judge_for(doubling(limits=QUICK, mistakes=MISTAKES))
    stuck = """
        def less(n): return n - 1
        def double(n):
            while n == STUCK_AT:
                smaller = less(n)
            return 2 * n
    """
    assert judged(judge, stuck.replace("STUCK_AT", "1")).hint.id == "never_moves_on"
    assert judged(judge, stuck.replace("STUCK_AT", "3")).hint.id == "endless_loop"


@pytest.mark.slow
@pytest.mark.parametrize("slow", ["for i in range(500_000): pass", "print([*range(100_000)])"])
def test_calls_that_are_too_slow_together_show_where_the_time_went(judge_for, slow):
    source = f"""
        def double(n):
            print("starting")
            {slow}
            for _ in range(3):
                answer = 2 * n
            return answer
    """
    exercise = one_function(
        "double", DOUBLE, "range(1, 4000, 2)", limits="function_seconds = 0.5", mistakes=MISTAKES
    )
    function = judged(judge_for(exercise), source)
    assert (function.problem.id, function.hint.id) == ("stopped_total", "too_slow")
    assert (function.problem.line.number, function.notes) == (4, ())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("work", "limits"),
    [("pass", QUICK), ("sum(range(500))", QUICK), ("pass", "call_seconds = 9\nmemory_mib = 32")],
    ids=["grows", "runs out of time", "runs out of memory"],
)
def test_endless_recursion_is_named_whichever_limit_ends_it(judge_for, work, limits):
    source = f"""
        import sys
        sys.setrecursionlimit(10**8)
        def double(n):
            {work}
            return double(n)
    """
    crashes = "memory_mib" in limits and sys.version_info >= (3, 15)  # plain Python does there too
    hint = judged(judge_for(doubling(limits=limits)), source).hint
    assert hint.id == ("recursion_limit_set" if crashes else "endless_recursion")


def test_a_recursion_that_crashes_python_is_told_of_its_limit(judge_for):
    source = """
        import functools, sys
        sys.setrecursionlimit(10**8)
        @functools.cache
        def double(n): return double(n + 1)
    """
    hint = judged(judge_for(doubling()), source).hint
    assert hint.id in ("recursion_limit_set", "endless_recursion")  # later Pythons do not crash


def test_cases_after_a_stop_are_counted_as_not_run(judge_for):
    judge = judge_for(doubling(limits=QUICK))
    function = judged(judge, "def double(n):\n    while n == 2: pass\n    return 2 * n")
    assert (function.passed, function.not_run) == (2, function.total - 3)
    assert judged(judge, "def double(n): return n").not_run == 0


@pytest.mark.slow
def test_an_enormous_answer_ends_the_cases(judge_for):
    judge = judge_for(doubling(mistakes=MISTAKES))
    function = judged(judge, "def double(n): return list(range(10**6)) if n else 0")
    assert (function.status, function.hint.id) == ("wrong", "answer_too_large")
    assert (function.passed, function.not_run) == (1, function.total - 2)


@pytest.mark.slow
def test_a_total_that_runs_out_in_a_quick_family_costs_only_the_slow_one(judge_for):
    exercise = exercise_of(
        "[limits]\nfunction_seconds = 0.4\n[functions.double]\npoints = 10\npartial_credit = true",
        DOUBLE,
        """
        @cases("double")
        def slow(rng): return range(20)
        @cases("double")
        def quick(rng): return range(20, 40)
        """,
    )
    source = """
        import time
        def double(n):
            end = time.process_time() + (0.05 if n < 20 else 0)
            while time.process_time() < end: pass
            return 2 * n
    """
    assert judge_for(exercise)(source).score == 5


@pytest.mark.slow
@pytest.mark.parametrize("sleep", ["time.sleep(3)", "[time.sleep(0.05) for _ in range(60)]"])
def test_a_sleeper_is_stopped_however_seldom_a_busy_worker_looks(sandbox, monkeypatch, sleep):
    check = Meter.check

    def held_up(meter, step):
        time.sleep(0.1)
        return check(meter, step)

    with sandbox.spawn(2**26) as child:
        child.load(f"import time\ndef f(): {sleep}", Budget(5, 5))
        monkeypatch.setattr(Meter, "check", held_up)
        stop = child.call("f", [pack(())], Budget(0.25, 10)).stop
    assert (stop.cause, stop.activity, stop.line) == (Cause.IDLE, Activity.WAITING, 2)


@pytest.mark.slow
def test_many_short_sleeps_are_told_as_waiting(judge_for):
    judge = judge_for(doubling(limits="function_seconds = 0.1"))
    function = judged(judge, "import time\ndef double(n):\n    time.sleep(0.4)\n    return 2 * n")
    assert (function.problem.id, function.hint.id) == ("stopped_total_idle", "waits")
