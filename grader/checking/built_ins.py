"""Knows the built-in exercises by their content. The project's own tests prove each of them."""

from functools import cache

from grader.exercises.exercise import built_in, load_exercise


@cache
def _versions() -> frozenset[str]:
    return frozenset(load_exercise(folder).version for folder in built_in().values())


def is_built_in(version: str) -> bool:
    """An unchanged copy is, and one with a single letter changed is not."""
    return version in _versions()
