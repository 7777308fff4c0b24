"""Suites kept on disk for `grader grade`. Deleting the folder loses nothing."""

import contextlib
import hashlib
import marshal
import tempfile
import zlib
from pathlib import Path

from grader.exercises.building import build_suite
from grader.exercises.builds import build_of
from grader.exercises.exercise import Exercise
from grader.exercises.suite import Batch, Suite
from grader.sandbox.launcher import Sandbox

_CHECKSUM_BYTES = 4


def cached_suite(sandbox: Sandbox, exercise: Exercise, folder: Path) -> Suite:
    path = folder / f"{_key(exercise)}.suite"
    with contextlib.suppress(OSError, EOFError, TypeError, ValueError):
        return _thaw(path.read_bytes())
    suite = build_suite(sandbox, exercise)
    with contextlib.suppress(OSError):  # a read-only home only makes the next run slower
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(_freeze(suite))
        Path(file.name).replace(path)
    return suite


def _batches(suite: Suite) -> list[Batch]:
    return [batch for own in suite.functions.values() for batch in (own.visible, own.hidden)]


def _freeze(suite: Suite) -> bytes:
    """With the packed arguments: packing them anew takes as long as judging a file."""
    body = marshal.dumps((suite.to_json(), [batch.packed for batch in _batches(suite)]))
    return _checksum(body) + body


def _thaw(data: bytes) -> Suite:
    checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    if checksum != _checksum(body):  # a flipped bit may well leave a suite, with other answers
        raise ValueError("the cached suite is damaged")
    text, packed = marshal.loads(body)
    suite = Suite.from_json(text)
    for batch, own in zip(_batches(suite), packed, strict=True):
        vars(batch)["packed"] = own
    return suite


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)


def _key(exercise: Exercise) -> str:
    about = f"{exercise.version} {build_of(exercise.manifest.packages)}"
    return hashlib.sha256(about.encode()).hexdigest()
