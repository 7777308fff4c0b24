"""Whether this installation has the code editor. `hatch_build.py` bundles it, if it finds Node."""

from pathlib import Path

BUNDLE = Path(__file__).parent / "static" / "codemirror.js"


def is_built() -> bool:
    return BUNDLE.is_file()
