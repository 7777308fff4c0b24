import io
import re
from xml.etree import ElementTree

import pytest
from rich.console import Console

from grader.exercises.picture import Picture
from grader.feedback.as_json import verdict_json
from grader.feedback.catalogue import sentence
from grader.feedback.gradescope import gradescope_json
from grader.feedback.svg_picture import draw_svg
from grader.feedback.terminal import Report
from grader.feedback.text_picture import draw_text
from grader.judging.verdict import Message
from grader.language import Language
from tests.support.samples import RIGHT

WRAPS = RIGHT.replace("0 <= a < len(grid)", "a < len(grid)")
BROKEN = Picture(
    (("1", "3", "6"), ("4", "2", "<&>")), ((0, 0), (1, 1), (0, 1), (1, 0)), (1, 1), (0, 1), (-1, 1)
)


def test_every_hidato_hint_has_both_languages(hidato_suite):
    mistakes = [mistake for suite in hidato_suite.functions.values() for mistake in suite.mistakes]
    assert len({mistake.id for mistake in mistakes}) >= 15
    assert all(set(mistake.hint) == set(Language) for mistake in mistakes)


def test_values_stay_text_and_lists_read_as_lists():
    assert "`{error}`{`" in sentence(
        Message("top_level_error", {"error": "{error}`{"}), Language.EN
    )
    assert "`a`, `b` en `c`" in sentence(Message("should_use", {"helpers": "a, b, c"}), Language.NL)
    assert (
        sentence(Message("x", authored={"en": "Use {0} or {x}."}), Language.NL) == "Use {0} or {x}."
    )


def test_a_picture_needs_no_colour():
    assert [line.plain.rstrip() for line in draw_text(BROKEN, Language.EN)] == [
        "       0     1     2",
        " -1           ✗",
        "",
        "  0    1     3✓    6",
        "         ╳   │",
        "  1    4     2?  <&>",
        "",
        "    ? asked about (1, 1)",
        "    ✓ expected (0, 1)",
        "    ✗ your answer (-1, 1), outside the grid",
        "    ─ the chain from 1 breaks after 4",
    ]


def test_svg_colours_the_chain_to_its_break_and_keeps_labels_as_text():
    svg = ElementTree.fromstring(draw_svg(BROKEN, Language.NL))
    texts = [text.text for text in svg.findall("{*}text")]
    assert {"<&>", "?", "✓", "✗", "─ de ketting vanaf 1 breekt na 4"} <= set(texts)
    squares = [rect.attrib for rect in svg.findall("{*}rect")[1:]]
    assert len({square["fill"] for square in squares} - {"white", "none"}) == 4
    assert len({square["stroke-dasharray"] for square in squares if square["fill"] == "none"}) == 3


@pytest.mark.parametrize(
    "picture",
    [
        Picture(()),
        Picture(((), ("a",)), ((9, 9),), got=(10**5, -(10**5))),
        Picture((("漢",),), ((0, 0),) * 3),
    ],
)
def test_an_odd_picture_stays_small(picture):
    assert len(draw_text(picture, Language.EN)) < 9
    assert len(draw_svg(picture, Language.EN)) < 2000


def test_hexagons_boxes_and_wrong_cells_need_no_colour_either():
    def drawn(picture):
        return [line.plain.rstrip() for line in draw_text(picture, Language.EN)]

    hexagons = Picture(
        (("1", "#"), ("2", "")), wrong=((0, 0), (1, 0)), dark=((0, 1),), shifts=(0, 1)
    )
    assert drawn(hexagons)[1:] == [
        "  0  1✗  #",
        "  1    2✗",
        "",
        "    ✗ your answer is wrong at (0, 0), (1, 0)",
    ]
    assert draw_svg(hexagons, Language.EN).count("<polygon") == 3 + 2
    assert drawn(Picture((("1", "2"),) * 2, block=1))[1:3] == ["  0  1 │ 2", "    ───────"]


def rendered(verdict, language=Language.EN, **options):
    console = Console(file=io.StringIO(), soft_wrap=True, **options)
    for line in Report(console, language).lines("[red]a.py", verdict):
        console.print(line)
    return console.file.getvalue()


@pytest.mark.slow
def test_the_report_has_the_call_the_grid_and_the_students_line(hidato):
    text = rendered(hidato(RIGHT.replace("0 <= b < len(grid[0])", "0 <= b")), width=40)
    assert text.startswith("[red]a.py  6/10  wrong\n  ✓ first ")
    assert "    call      successor([[1]], 0, 0)\n    expected  (None, None)\n" in text
    assert (
        "line 12 │             if 0 <= a < len(grid) and 0 <= b and grid[a][b] == wanted:\n" in text
    )
    assert "? asked about (0, 0)" in text


def test_a_syntax_error_has_its_caret_under_the_place(hidato):
    code, caret = rendered(hidato("def first(grid):\n\treturn 1 +* 2\n"), Language.NL).splitlines()[
        -2:
    ]
    assert "regel 2" in code
    assert code[caret.index("^")] == "*"


def test_a_students_output_steers_no_terminal(hidato):
    verdict = hidato(r"def first(grid): print('\x1b]0;title\x07[bold]x:smile:')  # " + "\x1b[2J")
    text = rendered(verdict, force_terminal=True, color_system="truecolor")
    assert "[bold]x:smile:" in text
    assert "\x1b" not in re.sub(r"\x1b\[[\d;]+m", "", text)


def test_the_json_keeps_its_shape(hidato):
    data = verdict_json(
        hidato(WRAPS.replace("    wanted =", "    print()\n    wanted =")), Language.EN
    )
    assert (data["status"], repr(data["score"]), data["max_score"], data["notes"]) == (
        "wrong",
        "6",
        10,
        [],
    )
    successor = data["functions"][1]
    assert (
        successor.items()
        >= {"name": "successor", "status": "wrong", "score": 0, "max_score": 4}.items()
    )
    assert 0 < successor["passed"] < successor["total"]
    example = {"call": "successor([[1, 2]], 0, 0)", "expected": "(0, 1)", "got": "(-1, 1)"}
    assert successor["counterexample"].items() >= example.items()
    assert successor["hint"]["id"] == "negative_index"
    assert [(note["id"], note["line"]) for note in successor["notes"]] == [("printed", 9)]


def test_gradescope_gets_a_test_for_each_function(hidato):
    results = gradescope_json("a.py", hidato(WRAPS), Language.EN)
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 6
    assert [test["status"] for test in results["tests"]] == ["passed", "failed", "passed", "passed"]
    assert "negative index" in results["tests"][1]["output"]
    assert "line 1" in gradescope_json("a.py", hidato("def ("), Language.EN)["output"]
