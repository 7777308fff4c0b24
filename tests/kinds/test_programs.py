"""Programs that read and print."""

import subprocess
import sys
from textwrap import dedent

import pytest

from grader.errors import ExerciseError
from grader.feedback.as_json import verdict_json
from grader.judging.verdict import Verdict
from grader.language import Language
from tests.support.kinds import SUM, judging, program, terminal

ADDING = "n = int(input())\nprint('Sum:', sum(int(input()) for _ in range(n)))"


@pytest.fixture(scope="module")
def summing(sandbox):
    with judging(sandbox, SUM) as judge:
        yield judge


RIGHT = {
    "other prompts": "n = int(input('n? '))\nprint('Sum:', sum(int(input('>')) for _ in range(n)))",
    "open(0)": "n, *rest = map(int, open(0))\nprint('Sum:', sum(rest))",
    "the buffer": "import sys\nprint('Sum:', sum(map(int, sys.stdin.buffer.read().split()[1:])))",
    "os.read": "import os\nos.write(1, b'Sum: %d' % sum(map(int, os.read(0, 9999).split()[1:])))",
    "a faster input": f"import sys\ninput = sys.stdin.readline\n{ADDING}",
    "os._exit": f"import os, sys\n{ADDING}\nsys.stdout.flush()\nos._exit(0)",
    "exit()": f"{ADDING}\nexit()\nprint('never')",
    "a main block": f"if __name__ == '__main__':\n    exec({ADDING!r})",
    "spaces at the end": ADDING.replace("range(n)))", "range(n)), ' ', end='\\n\\n')"),
    "errors aside": f"import sys\nprint('debug', file=sys.stderr)\n{ADDING}",
    "at exit": f"import atexit\natexit.register(exec, {ADDING!r}, {{}})",
    "its own stdout": f"import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n{ADDING}",
    "its descriptor": f"import sys\nsys.stdout = open(sys.stdout.fileno(), 'w')\n{ADDING}",
    "its name": f"import sys\nassert sys.argv == ['program.py']\n{ADDING}",
    "a global": f"assert 'seen' not in globals()\nseen = 1\n{ADDING}",
    "a built-in": f"import builtins\nassert not hasattr(builtins, 'x')\nbuiltins.x = 1\n{ADDING}",
    "a module": f"import math\nassert not hasattr(math, 'x')\nmath.x = 1\n{ADDING}",
    "much memory": f"def f(): pass\nbig = [0] * 1_000_000\n{ADDING}",
}


@pytest.mark.parametrize("source", RIGHT.values(), ids=RIGHT)
def test_a_right_program_passes_however_it_reads_and_whatever_it_leaves_behind(summing, source):
    verdict = summing(source)
    assert (verdict.status, verdict.score, verdict.notes) == ("correct", 10, ())


def test_the_dialogue_is_the_shortest_and_fails_under_plain_python(summing):
    source = ADDING.replace("int(input()) for", "abs(int(input('x: '))) for")
    verdict = summing(source)
    [function] = verdict_json(verdict, Language.EN)["functions"]
    example = function["counterexample"]
    assert (function["name"], function["kind"]) == ("program", "program")
    assert (example["stdin"], example["expected"], example["got"]) == (
        "1\n-1\n",
        "Sum: -1\n",
        "Sum: 1\n",
    )
    plain = subprocess.check_output(
        [sys.executable, "-c", source], input=example["stdin"], text=True
    )
    assert plain == "x: Sum: 1\n"
    shown = """\
        yours     > 1
                  > x: -1
                    Sum: 1
                         ^ first difference"""
    dialogue, explanation = terminal(verdict).partition("first difference\n")[2].split("\n\n")
    assert dedent(shown) in dedent(dialogue.rpartition("\n")[0])
    assert "too high" in explanation
    assert Verdict.from_data(verdict.to_data()) == verdict


def test_a_space_is_pointed_out_in_both_languages(summing):
    verdict = summing(ADDING.replace("'Sum:'", "'Sum: '"))
    assert "Sum: ␣0" in terminal(verdict) and "eerste verschil" in terminal(verdict, Language.NL)


@pytest.mark.parametrize(
    ("source", "problem", "hint"),
    [
        (ADDING.replace("range(n)", "range(n + 1)"), "program_raised", "reads_too_much"),
        (ADDING.replace("range(n)", "range(n - 1)"), "program_output", "reads_too_little"),
        (f"print('How many?')\n{ADDING}", "program_output", "prompt_printed"),
        (ADDING.replace("Sum:", "sum:"), "program_output", "only_capitals"),
        (ADDING.replace("Sum:", "Sum: "), "program_output", "only_spaces"),
        (ADDING.replace("range(n)))", "range(n)) / 1)"), "program_output", "point_zero"),
        (f"{ADDING}\nprint(None)", "program_output", "prints_none"),
        (f"def main():\n    exec({ADDING!r})", "program_output", "never_called"),
        (f"def main():\n    exec({ADDING!r})\nmain", "program_output", "never_started"),
        (ADDING.replace("Sum:", " Sum:"), "program_output", "only_indentation"),
        (ADDING.replace("Sum:", "\\nSum:"), "program_output", "only_empty_lines"),
        (ADDING.replace("range(n)))", "range(n)), sep='')"), "program_output", "only_spacing"),
        (ADDING.replace("n = int(input())", "n = input()"), "program_raised", "text_as_number"),
        (f"{ADDING}\nprint(1 + 'x')", "program_raised", None),
        (ADDING.replace("print('Sum:',", "exit('Sum: %d' %"), "program_output", "printed_as_error"),
        (f"{ADDING}\nexit(3)", "wrong_exit_code", None),
        (f"{ADDING}\nprint(total)", "program_raised", "undefined_name"),
        (
            ADDING.replace("sum(", "len([*")
            .replace("range(n)))", "range(n)]))")
            .replace("[*", "["),
            "program_output",
            None,
        ),
    ],
)
def test_a_wrong_program_is_told_why(summing, source, problem, hint):
    [function] = summing(source).functions
    assert (function.score, function.problem.id) == (0, problem)
    assert (function.hint and function.hint.id) == hint


def test_an_endless_program_shows_how_far_it_came(judge_for):
    judge = judge_for(program("print(input())", "['a', 'b']", limits="call_seconds = 0.1"))
    verdict = judge("word = input('Word: ')\nwhile True: pass")
    assert (verdict.functions[0].status, verdict.functions[0].problem.line.number) == ("timeout", 2)
    assert "> Word: a" in terminal(verdict)


def test_a_program_that_is_stuck_at_the_end_of_its_input_is_told_so(judge_for):
    judge = judge_for(program("print(input())", "['a b']", limits="call_seconds = 0.1"))
    verdict = judge("while True:\n    try: input('?')\n    except: print('again')")
    assert verdict.functions[0].hint.id == "keeps_reading"
    assert "> ?a b" in terminal(verdict) and terminal(verdict).count("again") == 3
    assert judge("print(input(), input())").functions[0].hint.id == "reads_whole_lines"


def test_a_decimal_comma_is_marked_at_its_number(judge_for):
    judge = judge_for(program("print(float(input()))", "['1']", 'compare = "numbers"'))
    example = judge("print(input() + ',0')").functions[0].counterexample
    marked = (lines[1][0] for lines in (example.expected_dialogue, example.dialogue))
    assert all(piece.is_mark for piece in marked)


@pytest.mark.parametrize(
    ("rules", "right", "wrong"),
    [
        ('compare = "words"', "print('Half\\n is', n / 2)", "print('Half is', n // 2)"),
        ("ignore_case = true", "print('HALF is', n / 2)", "print('Half  is', n / 2)"),
        (
            'compare = "numbers"\ntolerance = 0.01',
            "print(f'Half is {n / 2 + 0.001:.3f}')",
            "print('Half is', n / 2 + 0.2)",
        ),
        (
            'exit_code = "ignored"',
            "print('Half is', n / 2)\nexit(1)",
            "print('Half is', n / 2)\n1 / 0",
        ),
    ],
)
def test_ways_to_compare(judge_for, rules, right, wrong):
    judge = judge_for(program("print('Half is', int(input()) / 2)", "['1', '3', '4']", rules))
    assert [judge(f"n = int(input())\n{each}").score for each in (right, wrong)] == [10, 0]


def test_a_tolerance_does_not_excuse_a_large_whole_number(judge_for):
    judge = judge_for(program("print(10**12 + int(input()))", "['1', '2']", 'compare = "numbers"'))
    assert judge("print(10**12 + 1 + int(input()))").score == 0


def test_prompts_can_be_compared(judge_for):
    judge = judge_for(program("print(input('Name: '))", "['a', 'b']", 'prompts = "compared"'))
    assert judge("print('Name: ', end='')\nprint(input())").score == 10
    assert judge("print(input('Name? '))").score == 0


def test_arguments_exit_codes_and_a_checker(judge_for):
    reference = """
        import sys
        if len(sys.argv) != 2:
            sys.exit("give one number")
        print(1, int(sys.argv[1]) - 1)
    """
    checker = """
        @checker("program")
        def adds_up(output, script):
            return not script.argv or sum(map(int, output.split())) == int(script.argv[0])
    """
    judge = judge_for(program(reference, "[run(), run(argv=[5]), run(argv=[9])]", checker=checker))
    other = "import sys\nif not sys.argv[1:]: exit({})\nprint({}, sys.argv[1])"
    assert judge(other.format(1, 0)).score == 10
    assert judge(other.format(2, 0)).functions[0].problem.values == {"expected": "1", "got": "2"}
    assert judge(other.format(1, 1)).functions[0].counterexample.call == "python program.py 5"


def test_known_mistakes_and_hidden_families(judge_for):
    mistakes = """
        @mistake("program", en="Input is text.", nl="Invoer is tekst.")
        def repeats_text():
            print(input() * 2)

        @cases("program", hidden=True)
        def large(rng):
            yield "98765"
    """
    judge = judge_for(program("print(int(input()) * 2)", "['1', '2']", mistakes=mistakes))
    assert judge("n = input('n')\nprint(n + n)").functions[0].hint.id == "repeats_text"
    verdict = judge("n = int(input())\nprint(n * 2 if n < 9 else n)")
    assert verdict.functions[0].problem.id == "hidden_failed" and "98765" not in repr(verdict)


def test_a_program_follows_through_on_its_function(judge_for):
    rules = 'uses = ["double"]\n[functions.double]\npoints = 5'
    source = "def double(n): return {}\nprint(double(int(input())) + 1)"
    own = '@cases("double")\ndef numbers(rng): return range(5)'
    judge = judge_for(program(source.format("2 * n"), "['1', '3']", rules, cases_own=own))
    right = judge(source.format("n + n"))
    assert (right.score, right.notes) == (15, ())
    assert [f.status for f in judge(source.format("n * n")).functions] == [
        "wrong",
        "follow_through",
    ]


@pytest.mark.parametrize(
    ("reference", "inputs", "cause"),
    [
        ("print(input(), input())", "['a']", r"line 1: EOFError.*'a\\n'"),
        ("print(input())", "[(1, 2)]", "takes its input as text"),
        ("print(input() * 20_000)", "['a']", "prints more than 10000"),
    ],
)
def test_an_authors_slip_is_named(judge_for, reference, inputs, cause):
    with pytest.raises(ExerciseError, match=cause):
        judge_for(program(reference, inputs))


@pytest.mark.parametrize(
    ("reading", "is_right"),
    [
        ("first = input(); second = sys.stdin.readline()", True),
        ("first = sys.stdin.read(1) + input(); second = input()", True),
        ("first = input(); second = input(); sys.stdin.close()", True),
        ("first = input(); second = input(); sys.stdin.detach()", True),
        ("first = input(); sys.stdin.close(); second = input()", False),
        ("first = input(); sys.stdin.detach(); second = input()", False),
    ],
)
def test_input_and_stdin_share_one_stream_which_is_new_in_each_run(judge_for, reading, is_right):
    judge = judge_for(
        program("print(int(input()) - int(input()))", "[run(n, 1) for n in (12, 34)]")
    )
    verdict = judge(f"import sys\n{reading}\nprint(int(first) - int(second))")
    assert verdict.functions[0].passed == (2 if is_right else 0)
