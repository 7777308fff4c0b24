"""The packages that an exercise may ask for, and which of them this machine has."""

from collections.abc import Collection, Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# With the modules that each brings. A child can import these, and nothing else that is installed.
PACKAGES = {
    "numpy": ("numpy",),
    "pandas": ("numpy", "dateutil", "six", "tzdata", "pytz", "pandas"),
}
HOW_TO_INSTALL = 'pip install ".[data]"'


@cache
def folder_of(module: str) -> str | None:
    """Where it is installed. It is not imported: the parent never loads these."""
    if not ((spec := find_spec(module)) and spec.origin):
        return None
    return str(Path(spec.origin).parents[1 if spec.submodule_search_locations else 0])


def installed() -> list[str]:
    return [package for package in PACKAGES if folder_of(package)]


def folders_for(packages: Iterable[str]) -> dict[str, str]:
    """By module."""
    modules = (module for package in packages for module in PACKAGES[package])
    return {module: folder for module in modules if (folder := folder_of(module))}


def versions_of(packages: Collection[str]) -> dict[str, str]:
    if not packages:
        return {}
    from importlib.metadata import version  # slow to import

    return {name: version(name) for name in packages if folder_of(name)}
