"""Images and mathematics in statements."""

import pytest

from grader.checking.statement_images import image_findings
from grader.exercises.exercise import Exercise, load_exercise
from grader.exercises.images import MAX_IMAGE_BYTES
from grader.exercises.packing import pack, unpack
from grader.web.listings import statement_html
from grader.web.statements import statement_of
from tests.support.samples import doubling, write_exercise


def loaded(folder, statement, images):
    write_exercise(Exercise(doubling().files | {"statement.md": statement}), folder)
    for name, content in images.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return load_exercise(folder)


def test_an_image_is_part_of_the_exercise_and_embedded(tmp_path):
    statement, name = "![A $n$ graph](./in/a%20b.PNG)", "in/a b.PNG"
    exercise = loaded(tmp_path, statement, {name: b"\0\xff", "unused.png": b"x"})
    assert (exercise.images, exercise.data) == ({name: b"\0\xff"}, {})
    assert unpack(pack(exercise, {}))[0].version == exercise.version
    assert loaded(tmp_path, statement, {name: b"other"}).version != exercise.version
    html = '<p><img src="data:image/png;base64,AP8=" alt="A n graph" /></p>\n'
    assert (statement_of(exercise, "nl"), list(image_findings(exercise))) == (html, [])
    assert statement_of(doubling(), "en") is None


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("gone.png", "is missing"),
        ("big.png", "too large"),
        ("https://example.org/a.png", "is on another site"),
        ("../outside.png", "must lie in the exercise's folder"),
        ("a.bmp", "must be a png"),
    ],
)
def test_an_image_that_cannot_be_shown_is_named_and_changes_no_version(tmp_path, address, words):
    statement = f"`![code](no.png)`\n\nSee\n![A <graph>]({address})"
    images = {"big.png": bytes(MAX_IMAGE_BYTES + 1), "../outside.png": b"x", "a.bmp": b"x"}
    exercise = loaded(tmp_path / "a", statement, images)
    assert exercise.version == Exercise(doubling().files | {"statement.md": statement}).version
    [found] = image_findings(exercise)
    assert (found.outcome, found.file, found.line) == ("failed", "statement.md", 4)
    assert address in found.text and words in found.text
    assert statement_of(exercise, "en").endswith("See\nA &lt;graph&gt;</p>\n")


def test_an_image_without_alt_text_gets_advice(tmp_path):
    [found] = image_findings(loaded(tmp_path, "|a|\n|-|\n|![](a.svg)|", {"a.svg": b"<svg/>"}))
    assert (found.outcome, found.line) == ("advice", 3)
    assert "a.svg has no alt text" in found.text


def test_formulas_become_mathml():
    square = "<mrow><msup><mi>x</mi><mn>2</mn></msup></mrow></math>"
    assert statement_html("$x^2$") == f'<p><math display="inline">{square}</p>\n'
    for text in ("$$\nx^2\n$$", "so $$ x^2 $$ is"):
        assert f'<math display="block">{square}' in statement_html(text)
    assert "<mo>&lt;</mo><mi>π</mi>" in statement_html(r"$a < \pi$")
    assert statement_html(r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$").count("<mtr>") == 2
    assert 'rspace="0.17em">log</mo>' in statement_html(r"$n \log n$")


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "$5-$10, or 5$ and 6$",
        "$x^$",
        r"$\frac{a}$",
        "$$a}b$$",
        r"$\nonsense x$",
        r"$\def\a{\a\a}\a$",
        pytest.param(f"${'x+' * 1000}x$", id="long"),
        pytest.param(f"${'{' * 990}x{'}' * 990}$", id="deep"),
    ],
)
def test_prices_and_bad_formulas_stay_as_typed(text):
    assert statement_html(text) == f"<p>{text}</p>\n"


def test_code_stays_as_typed():
    assert statement_html("$5 for `$x$`") == "<p>$5 for <code>$x$</code></p>\n"
    assert "<code>$$x$$\n</code>" in statement_html("```\n$$x$$\n```")


@pytest.mark.parametrize(
    ("latex", "inside"),
    [
        (r"\text{<b>&#x3c;i>}", "<mtext>&lt;b&gt;&lt;i&gt;</mtext>"),
        (r"\href{javascript:go()}{x}", "<mrow><mrow><mi>x</mi></mrow></mrow>"),
        (r"\style{color:red}{x}", "<mrow><mi>x</mi></mrow>"),
    ],
)
def test_a_formula_brings_no_markup_of_its_own(latex, inside):
    assert statement_html(f"${latex}$") == (
        f'<p><math display="inline"><mrow>{inside}</mrow></math></p>\n'
    )
