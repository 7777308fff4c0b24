"""An exercise's folder as a zip, which is how it is uploaded and how it waits for its check."""

import io
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from grader.archives import Room, read_zip, write_zip
from grader.errors import InputError
from grader.exercises import manifest
from grader.exercises.exercise import Exercise, exercise_from, is_part, load_exercise
from grader.text import one_line

ROOM = Room(files=2000, mib=32)
_SAMPLES = "samples"


def unpack(data: bytes) -> tuple[Exercise, dict[str, bytes]]:
    """The exercise and its samples, in whichever folder of the zip they lie."""
    files = read_zip(data, ROOM)
    roots = sorted(path.parent for path in files if path.name == manifest.FILE)
    if not roots:
        raise InputError(f"this zip has no {manifest.FILE}: zip the exercise's whole folder")
    if roots[1:]:
        names = one_line(" and ".join(f"{root}/" for root in roots[:2]), 200)
        raise InputError(f"this zip holds several exercises, such as {names}: send one")

    def inside(folder: PurePosixPath) -> dict[str, bytes]:
        return {path.name: content for path, content in files.items() if path.parent == folder}

    parts = {name: content for name, content in inside(roots[0]).items() if is_part(name)}
    exercise = exercise_from(parts, read_data=lambda name: files.get(roots[0] / name))
    return exercise, inside(roots[0] / _SAMPLES)


def pack(exercise: Exercise, samples: Mapping[str, bytes]) -> bytes:
    files = {name: text.encode() for name, text in exercise.texts.items()} | exercise.data
    files |= exercise.private_data | exercise.images
    files |= {f"{_SAMPLES}/{name}": content for name, content in samples.items()}
    write_zip(files.items(), packed := io.BytesIO())
    return packed.getvalue()


def load_samples(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob(f"{_SAMPLES}/*") if path.is_file()}


def pack_folder(folder: Path) -> bytes:
    return pack(load_exercise(folder), load_samples(folder))
