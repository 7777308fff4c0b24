"""What `check` offers for a surviving mutant, and how that is written into the exercise."""

import shlex
import tomllib
from datetime import date

import pytest
from typer.testing import CliRunner

from grader.checking.case_writing import family_for
from grader.checking.check import check_exercise
from grader.checking.findings import failed, from_data, to_data
from grader.checking.remedies import with_case_added, with_mutant_accepted
from grader.checking.survivors import mutant_findings
from grader.cli.app import app
from grader.errors import InputError
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise
from grader.exercises.rules import Kind
from grader.sandbox.protocol import Tier
from grader.sandbox.scripts import Script, Step
from grader.sandbox.values import Ref, encode
from grader.script_writing import call, new, run, script, use
from tests.support.samples import exercise_of, one_function, write_exercise

ADULT = "def adult(age):\n    return age > 17\n"
OVER_18 = "adult: return age > 18"
CASE = family_for("adult", Kind.FUNCTION, encode((18,)), False)


def survivor(sandbox, exercise, name):
    findings = mutant_findings(exercise, build_suite(sandbox, exercise), sandbox, 1, name)
    return next((each for each in findings if each.mutant), None)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("statement.nl.md, line 12: the example", ("statement.nl.md", 12)),
        ("exercise.toml: Invalid value (at line 3, column 9)", ("exercise.toml", 3)),
        ("starter.py should compile", ("starter.py", 0)),
        ("the answers of f are too large", ("", 0)),
    ],
)
def test_a_finding_knows_its_place(text, place):
    [finding] = from_data(to_data([failed(text)]))
    assert (finding.file, finding.line) == place


@pytest.mark.parametrize(
    "manifest",
    [
        "title = 'T'  # mine\n[functions.f]",
        "title = 'T'  # mine\n[equivalent]\n\n# Graded\n[functions.f]\n",
        "title = 'T'  # mine\nequivalent = {}\n[functions.f]\n",
    ],
)
def test_accepting_keeps_the_rest_and_can_be_repeated(manifest):
    files, odd = {"exercise.toml": manifest}, "f: x = \"\\n\" + 'é'"
    for mutant, reason in [("f: a.b", "first"), (odd, "two\nlines"), ("f: a.b", "second")]:
        files = with_mutant_accepted(files, mutant, reason)
    listed = {"equivalent": {"f: a.b": "second", odd: "two lines"}}
    assert tomllib.loads(files["exercise.toml"]) == tomllib.loads(manifest) | listed
    assert files["exercise.toml"].startswith("title = 'T'  # mine\n")


@pytest.mark.parametrize(("manifest", "reason"), [("[", "r"), ("equivalent = 1", "r"), ("", " ")])
def test_what_cannot_be_accepted_is_refused(manifest, reason):
    with pytest.raises(InputError):
        with_mutant_accepted({"exercise.toml": manifest}, "f: x", reason)


def test_a_case_is_added_once_and_replaces_nothing():
    head = "from grader.authoring import cases  # mine\n"
    files = with_case_added(with_case_added({"cases.py": head}, CASE), CASE)
    assert files == {"cases.py": head + CASE.partition("\n")[2]}
    including = {"exercise.toml": 'include = ["hidato/cases.py"]'}
    assert with_case_added(including, CASE) == including | {"cases_added.py": CASE}
    with pytest.raises(InputError, match=r"cases\.py, line 1"):
        with_case_added({"cases.py": "def ("}, CASE)


@pytest.mark.parametrize(
    ("kind", "case"),
    [
        (Kind.FUNCTION, (date(2020, 1, 2), "a\n")),
        (Kind.FUNCTION, script(call(1, key=[2], stdin="x\n", files={"a.txt": "b"}))),
        (Kind.PROGRAM, run("3", "", argv=["-n"], files={"a": b"\0"})),
        (Kind.CLASS, script(a := new(1), a.do("add", use("Item")).read("n"), a.assign("n", 2))),
        (Kind.METHOD, Script((Step("*", bind="a"), Step("a.join", (Ref("a"),), bind="c")))),
    ],
)
def test_a_written_case_yields_what_it_was_written_from(kind, case):
    def stored(value):
        return encode(value.to_data() if isinstance(value, Script) else value)

    families = []
    text = family_for("f", kind, stored(case), False).partition("\n")[2]
    exec(text, {"cases": lambda _: families.append})
    assert [stored(each) for each in families[0](None)] == [stored(case)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("manifest", "reference", "cases", "mutant", "line"),
    [
        (
            "[program]",
            "print(int(input()) > 17)",
            "@cases('program')\ndef a(rng): return ['17', '30']\n"
            "@valid('program')\ndef ok(script): return script.stdin[0].isdigit()",
            "program: print(int(input()) > 18)",
            "yield run('18')",
        ),
        (
            "[classes.Age]",
            "class Age:\n    def adult(self, n):\n        return n > 17",
            "@cases('Age')\ndef a(rng):\n"
            "    yield script(new(), do('adult', 30 if rng.random() == FIRST else 18))\n"
            "import random\nFIRST = random.Random('a').random()",
            "Age: return n > 18",
            "yield script(a, a.do('adult', 18))",
        ),
    ],
    ids=["a valid input of a program", "a new draw for a class"],
)
def test_the_offered_case_catches_the_mutant(sandbox, manifest, reference, cases, mutant, line):
    exercise = exercise_of(manifest, reference, cases)
    found = survivor(sandbox, exercise, mutant)
    assert found.case.endswith(f"    {line}\n")
    assert not survivor(sandbox, Exercise(with_case_added(exercise.files, found.case)), mutant)


@pytest.mark.slow
def test_an_input_that_nothing_vouches_for_is_named_and_not_offered(sandbox):
    found = survivor(sandbox, one_function("adult", ADULT, "[17, 30]"), OVER_18)
    assert (found.file, found.line, found.case) == ("reference.py", 2, "")
    assert "fails on adult(18). That may be outside your statement" in found.text
    assert found.failing_input == "adult(18)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("allowed", "file", "written"),
    [("True", "cases.py", "yield (18,)"), ("age != 18", "exercise.toml", f'"{OVER_18}" = ')],
)
def test_the_printed_command_mends_the_folder(tmp_path, monkeypatch, allowed, file, written):
    monkeypatch.setenv("GRADER_CACHE_DIR", str(tmp_path / "cache"))
    valid = f"@valid('adult')\ndef ok(age): return {allowed}"
    folder = write_exercise(one_function("adult", ADULT, "[17, 30]", checker=valid), tmp_path / "a")
    findings = list(check_exercise(folder, Tier.LANDLOCK, 1))
    [found] = [each for each in findings if each.mutant]
    assert ("[equivalent]" in findings[-1].paste) == (file == "exercise.toml")
    result = CliRunner().invoke(app, shlex.split(found.paste[-1].partition("grader ")[2]))
    assert result.exit_code == 0, result.exception
    assert written in (folder / file).read_text()
