"""Dodona's exercise folders. These are model-written, in the forms that its manual describes."""

import json
from textwrap import dedent

import pytest

from grader.errors import InputError
from grader.scaffolding.dodona.descriptions import as_statement
from grader.scaffolding.dodona.evaluation import Evaluation
from grader.scaffolding.dodona.folder import from_dodona
from grader.scaffolding.dodona.python_judge import read_pair
from tests.support.kinds import judging
from tests.support.suites import exercise_of

CONFIG = json.dumps({"description": {"names": {"en": "Mean", "nl": "Gemiddelde"}}})
RULE = "-" * 40


def made_of(sandbox, files):
    files = {"config.json": CONFIG} | files
    return from_dodona(sandbox, "T", {name: dedent(text).encode() for name, text in files.items()})


@pytest.mark.parametrize(
    ("given", "settings", "inputs"),
    [
        ("1\n2\n", "tab name: all", ["1\n2\n"]),
        ("1\n2\n3\n4", "block count: multi\ninput block size: 2", ["1\n2\n", "3\n4\n"]),
        ("1\na\n0\n", "block count: multi", ["1\na\n", "0\n"]),
        ("2\na\nb\n", "block count: first line\ninput block size: 1", ["a\n", "b\n"]),
        ("a\nb\nEND\n", "block count: ends with END\ninput block size: 1", ["a\n", "b\n"]),
        ("a\n.\nb\n.\n", "block count: multi\ninput block size: ends with .", ["a\n.\n", "b\n.\n"]),
        ("a\nb\n\nc\n", "block count: multi\ninput block size: ends with", ["a\nb\n", "c\n"]),
        ("", "block count: multi\ninput block size: 0", [""]),
    ],
)
def test_an_input_file_is_cut_as_its_settings_say(given, settings, inputs):
    read_pair("0", given, f"a\n---\nb\n{RULE}\n{settings}\n", found := Evaluation())
    [tab] = found.tabs
    assert ([run.stdin for run in tab.runs], tab.output) == (inputs, "a\n---\nb\n")
    assert not found.left_out


PROGRAM = {
    "solution/solution.en.py": "print('Mean:', (int(input()) + int(input())) / 3)",
    "solution/solution.nl.py": "print('Gemiddelde:', (int(input()) + int(input())) / 3)",
    "description/description.en.md": "Print the mean.",
    "description/description.nl.md": "Druk het gemiddelde af.",
    "description/media/graph.png": "",
    "evaluation/0.in": "1\n2\n3\n4\n",
    "evaluation/0.out": f"Mean: 1.0\nMean: 2.333\n{RULE}\nblock count: multi\n"
    "input block size: 2\nignore fp rounding: -2\ntime limit: 3\n",
}


def test_a_program_keeps_its_inputs_and_its_rounding(sandbox):
    made = made_of(sandbox, PROGRAM)
    exercise = exercise_of(made)
    assert (exercise.title("nl"), exercise.statement("nl")) == (
        "Gemiddelde",
        "# Mean\n\nPrint the mean.\n",
    )
    assert made.left_out == [
        "description/description.nl.md: in that language the output or the names are different",
        "0.out: the setting “time limit”",
        "description/media/graph.png: not used",
    ]
    with judging(sandbox, exercise) as judge:
        assert judge("print(f'Mean:  {(int(input()) + int(input())) / 3:.2f}')").score == 10
        [wrong] = judge("print('Mean:', (int(input()) + int(input())) // 3)").functions
    assert wrong.counterexample.stdin == "3\n4\n"


def test_a_looser_comparison_is_left_to_the_author(sandbox):
    loose = {"evaluation/0.out": PROGRAM["evaluation/0.out"] + "line order sensitive: false\n"}
    [gap] = made_of(sandbox, PROGRAM | loose).gaps
    assert "line order sensitive" in gap and "@checker" in gap


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"config.json": "{"}, "in JSON"),
        ({"evaluation/0.out": "Mean: 7\n"}, "does not print the output in evaluation/0.out"),
        ({"evaluation/suite.yaml": "- tab: ["}, "is not YAML"),
        ({"evaluation/suite.yaml": "- 3"}, "is not a suite"),
    ],
)
def test_a_broken_folder_is_refused_with_the_cause(sandbox, change, words):
    with pytest.raises(InputError, match=words):
        made_of(sandbox, PROGRAM | change)


SOLUTION = dedent("""
    def mean(numbers):
        assert numbers, "no numbers"
        return sum(numbers) / len(numbers)

    def report(name):
        print("lines:", len(open(name).readlines()))

    class Tally:
        def __init__(self): self.count = 0
        def add(self): self.count += 1; return self
        def __repr__(self): return f"Tally({self.count})"
""")
EXAMPLES = """\
    >>> mean([1, 1, 2])
    1.33
    >>> mean([])
    Traceback (most recent call last):
    AssertionError: no numbers

    >>> report('a.txt') # doctest: +STDOUT
    <FILE name="a.txt" src="" href="media/a.txt" />
    lines: 1

    >>> report('b.txt') # doctest: +STDOUT
    <FILE name="b.txt">
    one

    three
    </FILE>
    lines: 3

    >>> tally = Tally()

    >>> tally.add() # doctest: +REPR
    Tally(1)

    >>> report('a.txt')
    <DEFINITION>
    class Draws(OutputProcessor):
        def renderOutput(self): pass
    </DEFINITION>
    <OUTPUTPROCESSOR>
    Draws([(1, 2)])
    </OUTPUTPROCESSOR>

    >>> mean([5])
    <OUTPUTPROCESSOR>
    AnyNumber()
    </OUTPUTPROCESSOR>
    5.0

    >>> mean([2])
    3.0
"""
SUITE = """
    - tab: mean
      config: {return: {applyRounding: true, roundTo: 2}}
      testcases:
        - {expression: "mean([1, 1, 2])", return: 1.33}
        - {expression: "mean([])", exception: no numbers}
        - expression: mean([5])
          return: !oracle {oracle: custom_check, value: 5.0, file: check.py}
        - {expression: "mean([2])", return: !expression "3.0"}
    - tab: others
      contexts:
        - testcases: [{statement: "report('a.txt')", stdout: "lines: 1"}]
        - testcases:
            - statement: tally = Tally()
            - statement: tally.add()
            - {expression: tally.count, return: 1}
"""
NAMES = f'{RULE}\n<LANGUAGE code="nl">\n  <function from="mean" to="gemiddelde" />\n</LANGUAGE>'


@pytest.mark.slow
@pytest.mark.parametrize(
    "evaluation",
    [{"evaluation/0.in": EXAMPLES, "evaluation/0.out": NAMES}, {"evaluation/suite.yaml": SUITE}],
    ids=["doctest", "TESTed"],
)
def test_calls_become_tests(sandbox, evaluation):
    files = {"solution/solution.py": SOLUTION, "workdir/a.txt": "one\n"} | evaluation
    made = made_of(sandbox, files)
    assert made.functions == ["mean", "report", "Tally"]
    reasons = [each.partition(": ")[2] for each in made.left_out]
    assert reasons[0].startswith("it is judged by")
    assert reasons[1:] == ["the solution does not pass it here"]
    slips = {
        "mean": ("/ len", "// len"),
        "report": ('print("lines:", ', 'return ("lines:", '),
        "Tally": ("+= 1", "+= 2"),
    }
    with judging(sandbox, exercise_of(made)) as judge:
        assert judge(SOLUTION).status == "correct"
        in_dutch = judge(SOLUTION.replace("mean", "gemiddelde"))
        assert (in_dutch.status == "correct") == ("evaluation/0.out" in evaluation)
        returning = SOLUTION.replace("readlines()))", "readlines())); return 1")
        assert (judge(returning).status == "wrong") == ("evaluation/0.in" in evaluation)
        for name, slip in slips.items():
            verdict = judge(SOLUTION.replace(*slip))
            assert [f.name for f in verdict.functions if f.status != "correct"] == [name]


def test_a_description_becomes_markdown():
    html = """<html><body><p>Write <samp>is_even</samp>
          for $$n$$.</p><img alt="A graph" src="media/g.png"><h3>Example</h3>
    <pre><code><span>&gt;&gt;&gt; </span>is_even(2)\nTrue</code></pre></body></html>"""
    assert as_statement("Even", html, is_html=True) == (
        "# Even\n\nWrite `is_even` for $n$.\n\n(A graph)\n\n### Example\n\n"
        "```\n>>> is_even(2)\nTrue\n```\n",
        ["its images"],
    )
    markdown = (
        "Use <samp>f</samp>, not `<b>`.\n{: .callout}\n\n```console?lang=python&prompt=>>>\n1\n```"
    )
    assert as_statement("T", markdown, is_html=False) == (
        "# T\n\nUse `f`, not `<b>`.\n\n```python\n1\n```\n",
        [],
    )
