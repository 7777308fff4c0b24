"""Odd but valid files give the same answer here as under a plain interpreter.

No file can pass the exercise, so each gets a counterexample. Its call is pasted into the plain
interpreter, which must give what the feedback shows.
"""

import random
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from grader.exercises.building import build_suite
from grader.judging.judge import Judge
from tests.support.samples import one_function

EXERCISE = one_function("probe", "def probe(n):\n    return 'out of reach'\n", "[3]")
_, *SECTIONS = Path(__file__).with_name("odd_files.txt").read_text().split("\n=== ")
ODD_FILES = dict(section.split("\n", 1) for section in SECTIONS)
PASTE = """
import sys
sys.path.insert(0, sys.argv[1])
import submission
try:
    answer = repr(eval(sys.argv[2], vars(submission)))
except Exception as error:
    answer = f"{type(error).__name__}: {error}"
print(answer, file=sys.__stderr__)
"""


@pytest.fixture(scope="module")
def compare(sandbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")

    def compare(data):
        verdict = judge.judge(data)
        example = verdict.functions[0].counterexample
        assert example, verdict.notes
        (folder / "submission.py").write_bytes(data)
        command = [sys.executable, "-SBWignore", "-c", PASTE, folder, example.call]
        environment = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
        plain = subprocess.run(command, env=environment, capture_output=True, check=True)
        assert example.got == plain.stderr.decode().splitlines()[-1], data

    with Judge(sandbox, EXERCISE, build_suite(sandbox, EXERCISE)) as judge:
        yield compare


@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_file(compare, name):
    compare(ODD_FILES[name].encode())


@pytest.mark.parametrize(
    ("heading", "encoding", "word"),
    [
        ("# -*- coding: cp1251 -*-", "cp1251", "строчка"),
        ("#!/usr/bin/python\n# vim: set fileencoding=iso-8859-2 :", "iso-8859-2", "łańcuch"),
        ("\n# coding=shift_jis", "shift_jis", "表"),
        ("# coding: gbk", "gbk", "网格"),
        ("# coding: mac-roman", "mac-roman", "coördinaat"),
        ("# coding: latin-1", "utf-8", "ê"),
        ("# coding: utf-8", "utf-8-sig", "één"),
        ("x = 1\n# coding: cp1251", "utf-8", "één"),
        ("#\n#\n# coding: cp1251", "utf-8", "één"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_coding_line(compare, heading, encoding, word, line_end):
    source = f"{heading}\ndef probe(n):\n    {word} = '{word}'\n    return {word}\n"
    compare(source.replace("\n", line_end).encode(encoding))


CONSTANTS = [
    *("(None, None)", "(0, 0)", "(0.0, 0)", "(False, 0)", "((0, 0), 1)", "(-1, -1)", "()", "[]"),
    *(
        "1000",
        "10 * 100",
        "1000.0",
        "-0.0",
        "0.0",
        "10**20",
        "1j",
        "'not found'",
        "'word'",
        "b'a b'",
    ),
]
# Each makes the expression on its right give the constant.
HOLDERS = [
    ("{name} = {value}", "{name}"),
    ("{name}: object = {value}", "{name}"),
    ("def {name}():\n    return {value}", "{name}()"),
    ("def {name}(x={value}):\n    return x", "{name}()"),
    (
        "def {name}():\n    def inner(x: int = 0):\n        return {value}\n    return inner()",
        "{name}()",
    ),
    ("{name} = lambda: {value}", "{name}()"),
    ("class {name}:\n    x = {value}", "{name}.x"),
    ("{name} = ({value}, 'pair')", "{name}[0]"),
    ("{name} = [{value} for _ in 'a']", "{name}[0]"),
    ("try:\n    1 / 0\nexcept ArithmeticError:\n    {name} = {value}", "{name}"),
    ("for {name} in [{value}]:\n    pass", "{name}"),
    ("def set_{name}():\n    global {name}\n    {name} = {value}\nset_{name}()", "{name}"),
    ("", "({value})"),
]
FILLERS = ["", "'a remark'", "import math, os.path", "\f", "print(1); print(2)", "pass  # it is 1"]


def generated_file(rng):
    values = rng.sample(CONSTANTS, 2)
    statements, expressions = [], []
    for name in "abcd":
        fields = {"name": name, "value": rng.choice(values)}
        statement, expression = rng.choice(HOLDERS)
        statements += [rng.choice(FILLERS), statement.format(**fields)]
        expressions.append(expression.format(**fields))
    tests = [f"{a} {rng.choice(['is', 'is not'])} {b}" for a, b in pairwise(expressions)]
    probe = f"def probe(n):\n    return {', '.join(tests)}, {expressions[0]}, __doc__"
    statements.insert(rng.randrange(len(statements)), probe)
    text = "\n".join(statements).replace("    ", rng.choice(["    ", "\t", " "]))
    text = text.replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    return text.encode(rng.choice(["utf-8", "utf-8-sig"]))


@pytest.mark.slow
def test_generated_files(compare):
    rng = random.Random(1)
    for _ in range(60):
        compare(generated_file(rng))
