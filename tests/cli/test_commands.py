"""The commands as people type them, with no settings."""

import json
import os
import pty
import signal
import subprocess

import pytest

from tests.support.command import GRADER, descendants, state
from tests.support.samples import DOUBLE, doubling, write_exercise
from tests.support.servers import eventually, free_port

pytestmark = pytest.mark.slow

WRONG = "def double(n):\n    return n + 2\n"


@pytest.fixture(autouse=True)
def files(grader):
    write_exercise(doubling(), grader.folder / "double")
    grader.write("class/s1.py", DOUBLE)
    grader.write("class/s2.PY", WRONG)


def test_a_batch_ends_in_a_table_and_its_exit_code_tells(grader):
    assert "10/10" in grader("grade", "double", "class/s1.py").stdout
    text = grader("grade", "double", "class", "--lang", "NL", code=1).stdout
    assert "aanroep   double(0)" in text
    assert text.endswith("class/s2.PY  0/10   fout    ✗\n\n1 juist, 1 fout, gemiddelde score 5\n")


def test_one_bad_file_never_stops_a_batch(grader):
    grader.write("class/s3.py", bytes(range(256)))
    grader.write("class/s4.py", b"#" * 9_000_000)
    grader.write("class/notes.pdf", "%PDF")
    grader.write("class/._s1.py", b"\0")
    (grader.folder / "class/s5.py").symlink_to("../double/reference.py")
    done = grader("grade", "double", "nowhere.py", "class", "--json", "-j", "3", code=2)
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert [row["status"] for row in rows] == ["correct", "wrong", "syntax_error", "syntax_error"]
    assert [row["notes"][0]["id"] for row in rows[2:]] == ["binary", "too_large"]
    assert all(name in done.stderr for name in ("nowhere.py", "notes.pdf", "s5.py"))


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        ("grade nothing class", {}, "no exercise nothing"),
        ("grade class class", {}, "no exercise.toml"),
        ("grade double nothing.py", {}, "no such file"),
        ("grade double class", {"GRADER_SANDBOX": "none"}, "GRADER_SANDBOX"),
        ("assign week3 double", {}, "COURSE/ASSIGNMENT"),
        ("submit cs/a class", {}, "no assignment cs/a"),
        ("results cs/a", {"GRADER_DATABASE_URL": "mysql://x"}, "must look like"),
        ("results cs/a", {"GRADER_DATABASE_URL": "sqlite:///double/cases.py"}, "not a database"),
        ("results cs/a", {"GRADER_DATABASE_URL": "sqlite:///class/s1.py/x.db"}, "cannot be used"),
        ("worker", {"GRADER_BROKER_URL": "localhost"}, "must look like"),
        ("worker", {"GRADER_BROKER_URL": "redis://localhost/zero"}, "must look like"),
        ("new double --from class/s1.py", {}, "exists already"),
        ("new other --from nothing.py", {}, "nothing.py"),
        ("show double", {}, "no statement"),
    ],
)
def test_bad_input_gets_one_sentence(grader, arguments, settings, words):
    assert words in grader.refusal(*arguments.split(), **settings)


def test_an_unreachable_database_is_named_without_its_password(grader):
    url = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/grades"
    sentence = grader.refusal("results", "cs/a", GRADER_DATABASE_URL=url)
    assert "me:***@127.0.0.1" in sentence and "refused" in sentence
    assert "failed: the database" in grader("doctor", code=1, GRADER_DATABASE_URL=url).stdout


def test_doctor_says_which_tier_is_in_force(grader):
    assert "seccomp and Landlock" in grader("doctor").stdout
    assert "seccomp alone" in grader("doctor", GRADER_SANDBOX="seccomp").stdout


def test_the_tiers_differ_only_in_rare_modules(grader):
    file = grader.write("rare.py", "import colorsys\n" + DOUBLE)
    assert grader.json("grade", "double", file, "--no-sandbox")[0]["notes"] == []
    assert grader.json("grade", "double", file)[0]["notes"] == []
    [row] = grader.json("grade", "double", file, GRADER_SANDBOX="seccomp")
    assert (row["score"], row["notes"][0]["id"]) == (10, "top_level_module")


def test_from_assign_to_results_without_a_server(grader):
    grader("assign", "CS/Double", "double")
    assert "Nobody" in grader("results", "cs/double").stdout
    grader("submit", "cs/double", "class")
    [queued, _] = grader.json("results", "cs/double")
    assert (
        queued.items()
        >= {"student": "s1", "score": None, "max_score": 10, "status": "queued"}.items()
    )
    with grader.running("worker") as worker:
        assert [row["score"] for row in grader.settled("cs/double").values()] == [10, 0]
    assert worker.returncode == 0

    again = grader("submit", "cs/double", "class/s1.py", "--student", "S2", "--wait")
    assert "10/10" in again.stdout
    assert "Attempts: 2" in grader("results", "cs/double", "--student", "s2").stdout
    assert "did you mean cs/double" in grader.refusal("results", "cs/dubble")


def test_files_that_could_be_two_peoples_are_not_made_one_students(grader):
    grader("assign", "cs/double", "double")
    grader.write("class/a/work.py", DOUBLE)
    grader.write("class/b/Work.py", WRONG)
    grader.write("class/huge.py", b"#" * 9_000_000)
    done = grader("submit", "cs/double", "class", "--wait", code=2)
    assert "--student" in done.stderr and "8 MiB" in done.stderr
    assert [row["student"] for row in grader.json("results", "cs/double")] == ["s1", "s2"]


def test_a_folder_for_each_student_names_the_students(grader):
    grader("assign", "cs/folders", write_exercise(doubling(), grader.folder / "exercise"))
    for name in ("lab/ann/main.py", "lab/bob/src/solution.py"):
        grader.write(name, DOUBLE)
    assert [row["student"] for row in grader.json("submit", "cs/folders", "lab")] == [
        "ann",
        "bob",
    ]


def test_gradescope_gets_its_file(grader):
    done = grader("grade", "double", "class", "--format", "gradescope")
    results = json.loads((grader.folder / "results.json").read_text())
    assert results == json.loads(done.stdout)
    assert (results["score"], results["output"]) == (10, "s1.py")


def test_a_terminal_gets_a_progress_bar_and_json_stays_clean(grader):
    ours, theirs = pty.openpty()
    command = [GRADER, "grade", "double", "class", "--json"]
    env = grader.env | {"TERM": "xterm"}
    done = subprocess.run(
        command, cwd=grader.folder, env=env, stdout=subprocess.PIPE, stderr=theirs
    )
    assert [json.loads(line)["score"] for line in done.stdout.splitlines()] == [10, 0]
    assert b"Grading" in os.read(ours, 2**16)


def test_ctrl_c_leaves_no_traceback_and_no_process(grader):
    write_exercise(doubling(limits="call_seconds = 0.1"), grader.folder / "double")
    for number in range(50):
        grader.write(f"loops/{number}.py", "def double(n):\n    while True: pass\n")
    with grader.running("grade", "double", "loops") as process:
        eventually(lambda: "out of time" in (grader.folder / "log").read_text())
        family = descendants(process.pid)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert "Traceback" not in (grader.folder / "log").read_text()
    assert family and not any(map(state, family))


def test_new_then_check_then_show(grader):
    grader.write("solution.py", 'def triple(n: int):\n    """Thrice `n`."""\n    return 3 * n\n')
    assert "thrice passes." in grader("new", "thrice", "--from", "solution.py").stdout
    assert "Thrice `n`." in grader("show", "thrice").stdout
    assert grader("show", "hidato", "--starter", "--lang", "nl").stdout.startswith("def eerste")
    grader.write("thrice/cases.py", "")
    assert "triple has no cases" in grader("check", "thrice", code=1).stdout
