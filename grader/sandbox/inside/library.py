"""Makes Python's own library usable in a child, which can read nothing outside it."""

import _sitebuiltins
import contextlib
import importlib
import os
import sys

from grader.sandbox.inside import plotting
from grader.sandbox.protocol import Tier

# These need a system library, which only the template can still open.
_LINKED = ("_bz2", "_lzma", "_sqlite3", "pyexpat")
# Without Landlock a child can import nothing. With it, these would only slow every fork down.
_LESS_USUAL = """
    argparse array base64 bz2 cmath codecs contextvars csv fileinput getopt graphlib gzip html
    importlib.resources lzma pickle platform pydoc queue reprlib secrets shutil sqlite3 statistics
    tempfile threading timeit unicodedata unittest.mock urllib.parse uuid weakref zoneinfo
""".split()  # noqa: SIM905


def prepare(tier: Tier) -> None:
    """Call this in the template, before it is confined."""
    # `uuid`, `platform` and `sysconfig` ask for this. A child may not, and needs no host's name.
    system = os.uname()
    answer = os.uname_result((system.sysname, "localhost", "", "", system.machine))
    os.uname = lambda: answer
    for name in _LESS_USUAL if tier is Tier.SECCOMP else _LINKED:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    vars(sys.modules["builtins"])["help"] = _sitebuiltins._Helper()  # `python -S` has none
    plotting.install()
