"""Results that one of the run's processes works out, and that the others wait for and read."""

import contextlib
import fcntl
import hashlib
import pickle

from grader.checking.check import prove
from grader.exercises.cache import cached_suite

_suites = {}


@contextlib.contextmanager
def _alone_with(folder, key):
    """Gives a path for the result."""
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / hashlib.sha256(repr(key).encode()).hexdigest()
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield path


def once(folder, key, work_out):
    with _alone_with(folder, key) as path:
        if not path.exists():
            path.write_bytes(pickle.dumps(work_out()))
        return pickle.loads(path.read_bytes())


def shared_suite(sandbox, exercise, folder):
    """It goes into the cache in `folder`, where the commands that tests run find it too."""
    if exercise.version not in _suites:
        with _alone_with(folder, exercise.version):
            _suites[exercise.version] = cached_suite(sandbox, exercise, folder)
    return _suites[exercise.version]


def shared_proof(exercise, suite, samples, tier, folder):
    """The findings of the whole check, with the mutants."""
    key = (exercise.version, sorted(samples.items()), tier)
    return once(folder, key, lambda: list(prove(exercise, suite, samples, tier, jobs=1)))
