"""Writes the values and keys in generated TOML and Python files."""

import json
import re

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def quoted(value: object) -> str:
    """A text, a number or a list of those, as both Python and TOML read it. A bool is TOML's."""
    return json.dumps(value, ensure_ascii=False)


def toml_key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else quoted(name)
