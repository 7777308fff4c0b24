"""Faults that users of other graders have reported, each with the behaviour that is right."""

import contextlib
import io
import os
import subprocess
import sys
import zipfile

import pytest

from grader.feedback.catalogue import sentence
from grader.language import Language
from tests.support.samples import RIGHT

pytestmark = pytest.mark.slow

NEXT_LINE = RIGHT.count("\n") + 1


def with_first(body):
    """The right solution, with this line at the start of `first`, as line 2."""
    return RIGHT.replace("def first(grid):\n", f"def first(grid):\n    {body}\n")


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        ("name = input('Name? ')", "top_level_input"),
        (
            "while True:\n    try: n = int(input()); break\n    except: print('again')",
            "top_level_loop",
        ),
        ("exit()", "top_level_exit"),
        ("quit()", "top_level_exit"),
        ("__import__('sys').exit(1)", "top_level_exit"),
        ("__import__('os')._exit(0)", "top_level_exit"),
        ("print(last(grid))", "top_level_error"),
        ("import numpy", "top_level_module"),
        ("big = [0] * 10**10", "top_level_memory"),
        ("print('hello')", "top_level_printed"),
    ],
)
@pytest.mark.parametrize("at_the_top", [True, False])
def test_a_top_level_statement_costs_no_marks(hidato, statement, note, at_the_top):
    verdict = hidato(f"{statement}\n{RIGHT}" if at_the_top else f"{RIGHT}{statement}\n")
    assert verdict.status == "correct"
    assert [(n.id, n.line.number) for n in verdict.notes] == [
        (note, 1 if at_the_top else NEXT_LINE)
    ]


@pytest.mark.parametrize("call", ["exit()", "quit()", "import sys; sys.exit(0)"])
def test_exit_inside_a_function_is_an_error_that_says_so(hidato, call):
    first = hidato(with_first(call)).functions[0]
    assert (first.status, first.problem.id, first.problem.line.number) == ("error", "exited", 2)


@pytest.mark.parametrize("guard", ["", "if __name__ == '__main__': "])
def test_doctest_has_no_effect(hidato, guard):
    source = (
        with_first('""">>> first([[1]])\n    (9, 9)"""')
        + f"import doctest\n{guard}doctest.testmod()\n"
    )
    assert hidato(source) == hidato(RIGHT)


def test_a_changed_grid_reaches_neither_later_calls_nor_the_feedback(hidato):
    wipes = "if type(grid) is list: found = first_(grid); grid.clear(); return found"
    helper = RIGHT[: RIGHT.index("def successor")].replace("def first(", "def first_(")
    first = hidato(with_first(wipes) + helper).functions[0]
    assert (first.status, [note.id for note in first.notes]) == ("correct", ["changed"])
    first = hidato(with_first("grid[0][0] = 9; return 7, 7")).functions[0]
    assert first.counterexample.call == "first([[1]])"
    assert first.counterexample.picture.rows == (("1",),)


@pytest.mark.parametrize(
    "statement",
    [
        "json = sys = t = os = marshal = 0",
        "list = print = tuple = type = str = isinstance = 0",
        "import builtins; builtins.print = builtins.type = builtins.str = builtins.list = None",
        "import sys; sys.stdout = sys.stderr = sys.stdin = None",
        "import sys; sys.stdout.close()",
        "import json; json.dumps = json.loads = None",
    ],
)
def test_rebinding_names_has_no_effect(hidato, statement):
    assert hidato(f"{RIGHT}{statement}\n") == hidato(RIGHT)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("return (n for n in (0, 0))", "generator"),
        ("return {7}", "set"),
        ("return float('nan')", "float"),
        ("loop = []; loop.append(loop); return loop", "list"),
        ("return 10**10**5", "int"),
        ("return 'x' * 10**7", "str"),
        ("return type('Anything', (), {'__eq__': lambda *_: True})()", "Anything"),
    ],
)
def test_an_odd_answer_is_short_and_its_type_is_named(hidato, body, kind):
    first = hidato(with_first(body)).functions[0]
    assert first.passed == 0
    assert len(first.counterexample.got) < 100
    assert f"`{kind}`" in sentence(first.hint, Language.EN)
    assert first.status == "wrong"


@pytest.mark.parametrize(
    ("old", "new", "index", "kinds"),
    [
        (
            "return r, c\n\n\ndef successor",
            "return [r, c]\n\n\ndef successor",
            0,
            ("list", "tuple"),
        ),
        (
            "return r, c\n\n\ndef successor",
            "return r / 1, c\n\n\ndef successor",
            0,
            ("float", "int"),
        ),
        (
            "return grid[r][c] ==",
            "return 0 + (grid[r][c] == len(grid) * len(grid[0])) #",
            3,
            ("int", "bool"),
        ),
    ],
)
def test_an_equal_value_of_another_kind_is_wrong(hidato, old, new, index, kinds):
    function = hidato(RIGHT.replace(old, new)).functions[index]
    assert function.status == "wrong"
    assert all(f"`{kind}`" in sentence(function.hint, Language.EN) for kind in kinds)


def test_endless_recursion_shows_the_students_line_once(hidato):
    first = hidato(with_first("return first(grid)")).functions[0]
    assert first.counterexample.got.startswith("RecursionError")
    assert [line.number for line in first.counterexample.trace] == [2]
    assert first.hint.id == "endless_recursion"


def test_endless_printing_is_a_timeout_with_its_output_cut_short(hidato):
    first = hidato(with_first("while True: print('again')")).functions[0]
    assert first.status == "timeout"
    assert first.counterexample.printed.startswith("again\nagain\n")
    assert len(first.counterexample.printed) < 500


def test_control_characters_become_harmless_text(hidato):
    example = hidato(with_first(r"print('\0\x1b[2J\u202e'); raise ValueError('\ud800\x07')"))
    example = example.functions[0].counterexample
    assert example.printed == "\\x00\\x1b[2J\\u202e\n"
    assert example.got == "ValueError: \\ud800\\x07"


def test_printing_the_answer_is_told_from_returning_it(hidato):
    first = hidato(
        RIGHT.replace("                return r, c", "                print(r, c)")
    ).functions[0]
    assert "printed, not returned" in sentence(first.hint, Language.EN)


def test_a_grid_of_one_tuple_arrives_intact(hidato):
    first = hidato(with_first("assert grid != ((1,),)")).functions[0]
    assert first.counterexample.call == "first(((1,),))"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-be", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_is_judged_alike_however_it_was_saved(hidato, encoding, line_end):
    source = with_first("coördinaat = 'één – €'; raise ValueError(coördinaat)")
    mark = "\ufeff" if encoding.startswith("utf-16") else ""
    verdict = hidato((mark + source).replace("\n", line_end).encode(encoding))
    assert verdict.functions[0].counterexample.got == "ValueError: één – €"
    assert verdict == hidato(source)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("    print(“hi”)", "curly_quotes"),
        ("    name = ‘x’", "curly_quotes"),
        ("\xa0\xa0\xa0\xa0return 1", "no_break_space"),
        ("    return\u200b 1", "invisible_character"),
        ("    return 2 – 1", "lookalike"),
        ("\treturn 1", "mixed_tabs"),
        (">>> first([[1]])", "pasted_prompt"),
        ("```", "code_fence"),
        ("    return = 1", "syntax_error"),
        ("return 1", "syntax_error"),
    ],
)
def test_a_syntax_error_names_its_cause_and_line(hidato, line, cause):
    verdict = hidato(f"def first(grid):\n    pass\n{line}\n")
    assert (verdict.status, verdict.score) == ("syntax_error", 0)
    assert [(note.id, note.line.number) for note in verdict.notes] == [(cause, 3)]


def word_file():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", RIGHT)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "PDF"),
        (word_file(), "Word"),
        (b"{\\rtf1\\ansi def first}", "RTF"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (bytes(range(256)) * 4, "binary"),
        (b"\x7fELF\2\1\1\0\0\0\0\0\0\0\0\0\3\0>\0\1\0\0\0" * 9, "binary"),
        (b"#" * (256 * 1024 + 1), "256 KiB"),
        (b"x = " + b"(" * 999 + b")" * 999, "nested"),
        (b"x = " + b"-" * 99999 + b"1", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_python_is_named(hidato, content, words):
    verdict = hidato(content)
    assert verdict.status == "syntax_error"
    assert words in sentence(verdict.notes[0], Language.EN)


def test_a_file_of_exactly_the_limit_is_judged(hidato):
    assert hidato(RIGHT.ljust(256 * 1024, "#")).status == "correct"


def test_a_busy_machine_changes_no_verdict(hidato):
    """The call takes 0.15 s of its 0.25 s, and far longer by the clock."""
    slow = with_first("if grid == [[1]]: burn()") + (
        "import time\ndef burn():\n    end = time.process_time() + 0.15\n"
        "    while time.process_time() < end: pass\n"
    )
    sources = [slow, with_first("while True: pass"), with_first("return 0, 0")]
    quiet = list(map(hidato, sources))
    assert quiet[0].status == "correct"
    with contextlib.ExitStack() as stack:
        for _ in range(3 * len(os.sched_getaffinity(0))):
            # In a session of its own like the sandbox, or the kernel would favour the sandbox.
            burner = subprocess.Popen(
                [sys.executable, "-c", "while True: pass"], start_new_session=True
            )
            stack.enter_context(burner)
            stack.callback(burner.kill)
        assert list(map(hidato, sources)) == quiet


@pytest.mark.parametrize("item", ["0", "grid", "[0, 0]", "(len(seen), 0)"])
def test_endless_append_is_memory(hidato, item):
    verdict = hidato(with_first(f"seen = []\n    while True: seen.append({item})"))
    assert [f.status for f in verdict.functions[:2]] == ["memory", "correct"]


def test_an_endless_loop_shows_its_input_and_its_line(hidato):
    first = hidato(with_first("while len(grid) == 2: successor(grid, 0, 0)")).functions[0]
    assert (first.status, first.problem.line.number) == ("timeout", 2)
    assert first.counterexample.call == "first([[1], [2]])"


def test_hard_coding_the_examples_earns_nothing(hidato):
    source = """
        def first(grid): return (2, 3) if len(grid) == 3 else (1, 1)
        def successor(grid, r, c):
            return (None, None) if grid[0][-1] == 2 else (1, 3) if r == 2 else (1, 2)
        def last(grid): return {5: (0, 3), 8: (3, 2), 18: (0, 2)}.get(grid[0][0])
        def hidato(grid): return grid[0][0] != 8
    """
    assert hidato(source).score == 0
