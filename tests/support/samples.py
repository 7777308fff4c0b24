"""Submissions and small exercises that several test files use."""

import io
import json
import zipfile
from pathlib import Path
from textwrap import dedent

from grader.exercises.exercise import Exercise

ROOT = Path(__file__).parents[2]
RIGHT = (ROOT / "judge_tests/hidato/samples/correct.py").read_text()
DOUBLE = "def double(n):\n    return 2 * n\n"
NO_NEGATIVES = "def double(n):\n    return 2 * abs(n)\n"
NO_ZERO = "def double(n):\n    return 2 * n or 1\n"


def labelled(name):
    return list(map(json.loads, (ROOT / f"tests/data/{name}.jsonl").read_text().splitlines()))


def label(status):
    return str(status) if status in ("correct", "follow_through") else "failed"


def exercise_of(manifest, reference, cases, **others):
    """Each text is dedented, and the exercise's own code gets its imports."""
    files = {
        "exercise.toml": 'title = "Test"\n' + dedent(manifest),
        "reference.py": dedent(reference),
    }
    for name, text in {"cases": cases, **others}.items():
        files[f"{name}.py"] = "from grader.authoring import *\n" + dedent(text)
    return Exercise(files)


def one_function(name, reference, inputs, rules="", limits="", **others):
    """An exercise whose cases are the Python expression `inputs`."""
    manifest = f"[functions.{name}]\npoints = 10\n{rules}\n[limits]\n{limits}"
    cases = f'@cases("{name}")\ndef all_cases(rng):\n    return {inputs}\n'
    return exercise_of(manifest, reference, cases, **others)


def doubling(**options):
    return one_function("double", DOUBLE, "range(10)", **options)


def signed(reference=DOUBLE):
    """Unlike `doubling`, this fails NO_NEGATIVES and passes NO_ZERO."""
    return one_function("double", reference, "[-2, -1, 1, 2]")


def write_exercise(exercise, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in exercise.files.items():
        (folder / name).write_text(text)
    return folder


def zipped_by_windows(files, code_page):
    """With names in that code page, and no word of which it is."""
    raw = {name: name.encode(code_page) for name in files}
    stand_ins = {name: f"~{index}".ljust(len(raw[name]), "~") for index, name in enumerate(files)}
    data = zipped({stand_ins[name]: content for name, content in files.items()})
    for name in files:
        data = data.replace(stand_ins[name].encode(), raw[name])
    return data


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
