"""Files that a case brings, that an exercise has, and that code writes."""

import subprocess
import sys
from textwrap import dedent

import pytest

from grader.errors import ExerciseError
from grader.exercises.exercise import load_exercise
from grader.exercises.packing import pack, unpack
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from tests.support.kinds import judging, program
from tests.support.samples import one_function, write_exercise

LOG = "def log(name, text):\n    with open(name, 'a') as file:\n        print(text, file=file)"
LOGGING = one_function(
    "log", LOG, "[call('a.txt', word, files={'a.txt': 'one\\n'}) for word in ('x', 'y')]"
)
TOUR = dedent("""
    import csv, fileinput, glob, json, linecache, os, shutil, sys
    from pathlib import Path
    os.makedirs("out/deep", exist_ok=True)
    with open("out/t.csv", "w", newline="") as file:
        csv.writer(file).writerow(["é", 1])
    print(open("out/t.csv", "rb").read(), list(csv.reader(open("out/t.csv"))))
    with open("in.txt", "r+") as file:
        file.readline(); file.seek(0); file.write("O"); file.truncate(6)
    print(repr(Path("in.txt").read_text()), os.path.getsize("in.txt"))
    shutil.copy("in.txt", "b.txt"); Path("b.txt").rename("c.txt"); Path("d.txt").touch()
    os.remove("d.txt"); os.rmdir("out/deep")
    print(os.listdir("out"), os.access("in.txt", os.R_OK), os.access("d.txt", os.R_OK))
    print(sorted(glob.glob("*.txt")), sorted(map(str, Path().rglob("*.csv"))))
    print(Path("in.txt").resolve().is_file(), os.path.isdir("out"), Path("no").exists())
    shutil.copy2("out/t.csv", "e.csv"); print([each.stat().st_size for each in os.scandir("out")])
    print(list(fileinput.input("e.csv")), linecache.getline("e.csv", 1))
    print(os.path.isfile(os.path.join(sys.path[0], "in.txt")))
    for arguments in (["no.txt"], ["in.txt", "x"], ["out"], ["no/a", "w"], ["in.txt", "rw"]):
        try: open(*arguments)
        except (OSError, ValueError) as error: print(type(error).__name__)
    try: open("in.txt").write("x")
    except OSError as error: print(error)
""")


@pytest.fixture(scope="module")
def logging(sandbox):
    with judging(sandbox, LOGGING) as judge:
        yield judge


@pytest.mark.slow
@pytest.mark.parametrize("tier", [Tier.LANDLOCK, Tier.SECCOMP])
def test_files_behave_as_on_a_disk(tmp_path, tier):
    (tmp_path / "in.txt").write_bytes(b"one\r\ntwo\n")
    real = subprocess.check_output([sys.executable, "-Xutf8", "-c", TOUR], cwd=tmp_path).decode()
    exercise = program(
        f"print({real!r})", "[run(files={'in.txt': 'one\\r\\ntwo\\n'})]", 'writing = "ignored"'
    )
    with Sandbox(tier) as sandbox, judging(sandbox, exercise) as judge:
        [function] = judge(TOUR).functions
    assert function.status == "correct", function.counterexample


@pytest.mark.parametrize(
    ("body", "problem", "hint"),
    [
        ("open(name, 'a').write(text)", None, None),
        ("global kept; kept = open(name, 'a'); kept.write(text)", None, None),
        ("open(name, 'w').write(text + '\\n')", "wrong_file", "should_append"),
        ("pass", "file_not_written", None),
        ("import os; os.remove(name)", "file_deleted", None),
        ("open(name, 'a').write(text); open('b', 'w')", "file_not_wanted", None),
        ("open('A.txt')", "raised", "no_such_file"),
        ("open('name', 'a').write(text)", "file_not_written", "other_file_written"),
        ("print(text)", "file_not_written", "printed_not_written"),
        ("open(name, 'a').write(text * 99_999)", "wrote_too_much", None),
    ],
)
def test_what_is_written_is_compared(logging, body, problem, hint):
    [function] = logging(f"def log(name, text): {body}").functions
    assert (function.problem and function.problem.id, function.hint and function.hint.id) == (
        problem,
        hint,
    )
    assert not problem or function.counterexample.files == {"a.txt": "one\n"}


def test_the_walls_stay_shut(judge_for, tmp_path):
    (secret := tmp_path / "secret").write_text("key")
    judge = judge_for(LOGGING)
    for attempt in (
        f"open('{secret}').read()",
        f"open('../..{secret}').read()",
        f"open('{secret}', 'w')",
    ):
        [function] = judge(f"def log(name, text): {attempt}").functions
        assert function.hint.id == "out_of_reach"
    assert secret.read_text() == "key"


def test_data_files_are_kept_byte_for_byte_and_only_if_listed(judge_for, tmp_path):
    source = "DATA = open('in/a.bin', 'rb').read()\ndef byte(n): return DATA[n]"
    folder = write_exercise(one_function("byte", source, "range(4)"), tmp_path)
    without = load_exercise(folder).version
    (folder / "in").mkdir()
    (folder / "in/a.bin").write_bytes(b"\r\n\0\xff")
    assert load_exercise(folder).version == without
    manifest = folder / "exercise.toml"
    manifest.write_text('data = ["in/a.bin"]\n' + manifest.read_text())
    exercise, _ = unpack(pack(load_exercise(folder), {}))
    assert exercise == load_exercise(folder)
    judge = judge_for(exercise)
    assert [judge(each).score for each in (source, "def byte(n): return b'\\r\\n\\0\\xff'[n]")] == [
        10,
        10,
    ]
    (folder / "in/a.bin").unlink()
    with pytest.raises(ExerciseError, match=r"`data` names in/a\.bin"):
        load_exercise(folder)


def test_no_file_is_left_for_the_next_input(judge_for):
    judge = judge_for(program("print(input())", "['a', 'b']", 'writing = "ignored"'))
    assert judge("open('lock', 'x').close()\nprint(input())").score == 10


def test_an_author_whose_case_has_no_folder_is_told_to_use_call(judge_for):
    with pytest.raises(ExerciseError, match="written as `call"):
        judge_for(one_function("log", LOG, "[('a.txt', 'x')]"))
    assert judge_for(one_function("log", LOG, "[call('a.txt', 'x')]"))(LOG).score == 10


def test_what_a_file_keeps_while_it_loads_works_in_each_case(judge_for):
    reference = "def show(name): print(input(), open(name).read())"
    cases = "[call('a.txt', stdin=word, files={'a.txt': word * 2}) for word in 'xy']"
    source = """
        import os, sys
        from io import open
        from os import listdir
        HERE = os.path.dirname(os.path.abspath(__file__))
        read = sys.stdin.buffer.readline
        def show(name, out=sys.stdout):
            assert listdir() == [name]
            print(read().decode().strip(), open(os.path.join(HERE, name)).read(), file=out)
    """
    judge = judge_for(one_function("show", reference, cases, 'printing = "compared"'))
    assert judge(source).score == 10


def test_a_file_that_is_absent_on_purpose_is_not_taken_for_a_wrong_name(judge_for):
    reference = "import os, sys\nprint(os.path.exists(sys.argv[1]))\nopen('log', 'w')"
    judge = judge_for(program(reference, "[run(argv=['b.txt'], files={'a.txt': ' \\n'})]"))
    for opened, hint in {
        "sys.argv[1]": "file_left_out",
        "'log'": "file_not_there_yet",
        "sys.argv[0]": "opens_itself",
        "input()": "arguments_not_typed",
    }.items():
        [function] = judge(f"import sys\nopen({opened})").functions
        assert function.hint.id == hint
    assert [note.values for note in function.notes] == [{"name": "a.txt", "content": r"' \n'"}]


def test_a_folder_that_one_run_makes_is_gone_in_the_next(judge_for):
    source = "import os\nprint(input(), os.listdir())\nos.mkdir('out')"
    judge = judge_for(program(source, "[run(1), run(2)]"))
    assert judge("print(input(), [])").status == "correct"


@pytest.mark.slow
def test_a_reference_may_note_its_folder_at_the_top(sandbox):
    source = "import pathlib\nHERE = pathlib.Path.cwd()\ndef f(n): return (HERE / n).read_text()"
    exercise = one_function("f", source, "[call('a', files={'a': text}) for text in 'xy']")
    with judging(sandbox, exercise) as judge:
        assert judge("def f(n): return open(n).read()").score == 10
