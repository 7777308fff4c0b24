"""Tells whether a stored result came from the code, interpreter and packages that run now."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from grader.sandbox.packages import versions_of

_BUILDERS = ("exercises", "bridge", "sandbox")


@cache
def build_of(packages: tuple[str, ...], *more_folders: str) -> str:
    """A hash of all that builds a suite, and of these folders of the grader too."""
    digest = hashlib.sha256(f"{sys.version} {versions_of(packages)}".encode())
    root = Path(__file__).parent.parent
    paths = [
        path for folder in (*_BUILDERS, *more_folders) for path in root.glob(f"{folder}/**/*.py")
    ]
    for path in sorted([*paths, root / "authoring.py", root / "script_writing.py"]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
