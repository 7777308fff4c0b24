"""Runs the tests with pytest, in their own child, and reports on each to the parent.

pytest is set up once, in the template. It is given modules and not paths, as there is no disk.
"""

import importlib
import json
import os
import sys
import unittest.mock
from pathlib import Path
from typing import Any, NoReturn

import pytest
from _pytest.assertion import util
from _pytest.config import _prepareconfig

from grader.bridge import protocol
from grader.bridge.inside.failures import Comparison, explained
from grader.bridge.inside.importing import Importer
from grader.bridge.inside.tests_side import TestsSide
from grader.sandbox.inside.disk import DISK, FOLDER
from grader.sandbox.inside.importing import forget
from grader.sandbox.inside.reporting import Channel

_NOT_NEEDED = """
    assertion cacheprovider doctest faulthandler junitxml legacypath pastebin setuponly
    setupplan stepwise terminal terminalprogress threadexception tmpdir unraisableexception warnings
    logging
""".split()  # noqa: SIM905
_CONFTEST = "conftest.py"


class _Plugin:
    """Sees how each phase and each subtest ends. pytest's own account would read the source."""

    def __init__(self) -> None:
        self.on_error: Any = None

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        if call.excinfo:
            self.on_error(call.excinfo.value)
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)

    @pytest.fixture
    def tmp_path(self) -> Path:
        """The working folder, which both sides see, as it was at the start."""
        DISK.clear()
        return Path(FOLDER)

    @pytest.fixture
    def capfd(self, capsys: Any) -> Any:
        return capsys


class _Module(pytest.Module):
    def _getobj(self) -> Any:
        return importlib.import_module(self.path.stem)


def _configured(plugin: _Plugin) -> pytest.Session:
    options = ["-s", "-c", os.devnull, "--rootdir=/", "--noconftest", "--disable-plugin-autoload"]
    config = _prepareconfig([*options, *(f"-pno:{name}" for name in _NOT_NEEDED)], [plugin])
    config._do_configure()
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    return session


_PLUGIN = _Plugin()
_SESSION = _configured(_PLUGIN)


def converse(channel: Channel, _: object, *plan: Any) -> None:
    _Run(channel, *plan).run()


class _Run:
    def __init__(
        self,
        channel: Channel,
        module: str,
        tests: list[str],
        files: dict[str, str],
        data: dict[str, bytes],
        private: dict[str, bytes],
        names: list[str] | None,
        is_program: bool,
        others: list[str],
    ) -> None:
        DISK.provide(data | private)
        DISK.private = frozenset(private)
        self._channel, self._tests, self._has_conftest = channel, tests, _CONFTEST in files
        self._side = TestsSide(self._step, self._give_up)
        self._importer = Importer(self._side, module, files, names, is_program, others)
        self._report: dict[str, Any] = {}
        self._compared: Comparison | None = None
        forget([module, *others])  # one may be called as one of Python's own is
        sys.meta_path.insert(0, self._importer)
        util._reprcompare = self._note_comparison
        _PLUGIN.on_error = self._note_error

    def run(self) -> None:
        items = [item for file in self._tests for item in self._collect(file)]
        self._importer.is_collecting = False
        chosen = self._tell(protocol.FOUND, [item.nodeid for item in items])
        wanted = [item for item in items if item.nodeid in chosen]
        for item, following in zip(wanted, [*wanted[1:], None], strict=False):
            if self._start(item.nodeid):
                self._run(item, following)
            else:
                self._attempt(lambda last=following: _SESSION._setupstate.teardown_exact(last))
        self._tell(protocol.END, None)

    def _tell(self, kind: bytes, content: Any) -> Any:
        self._channel.send(kind + json.dumps(content).encode())
        return self._channel.receive()

    def _start(self, name: str) -> bool:
        if (permission := self._tell(protocol.START, name)) is None:
            return False
        self._side.start(*permission)
        self._report, self._compared = {"outcome": "passed"}, None
        return True

    def _collect(self, file: str) -> list[pytest.Item]:
        self._start(file)
        items: list[pytest.Item] = []

        def collect(node: Any) -> None:
            if isinstance(node, pytest.Item):
                items.append(node)
            else:
                for child in node.collect():
                    collect(child)

        if self._has_conftest and "conftest" not in sys.modules:
            self._attempt(self._load_conftest)
        path = Path(FOLDER, file)
        self._attempt(lambda: collect(_Module.from_parent(_SESSION, path=path, nodeid=file)))
        self._attempt(lambda: self._report.update(names=self._importer.names))
        self._finish()
        return items if self._report["outcome"] == "passed" else []

    def _load_conftest(self) -> None:
        _SESSION.config.pluginmanager.register(importlib.import_module("conftest"), "own fixtures")

    def _run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        test = getattr(item, "function", None)
        self._report["weight"] = getattr(test, "__weight__", None)
        self._report["is_hidden"] = getattr(test, "__visibility__", "visible") != "visible"
        if item.get_closest_marker("xfail"):
            self._report["outcome"] = "skipped"
        else:
            hook = _SESSION.config.hook
            self._attempt(lambda: hook.pytest_runtest_protocol(item=item, nextitem=following))
        self._finish()

    def _attempt(self, work: Any) -> None:
        try:
            work()
        except BaseException as error:  # such as a KeyboardInterrupt from the student's code
            self._note_error(error)

    def _note_comparison(self, sign: str, left: Any, right: Any) -> None:
        self._compared = sign, left, right

    def _note_error(self, error: BaseException) -> None:
        if self._report["outcome"] == "failed":
            return
        if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest):
            self._report["outcome"] = "skipped"
            return
        self._report |= {"outcome": "failed", **self._steps()}
        self._report |= explained(error, self._compared, self._side)

    def _steps(self) -> dict[str, Any]:
        side, transcript = self._side, self._side.transcript
        seen = {"lines": transcript.listed(), "printed": transcript.printed}
        return seen | {"typed": side.typed, "patched": list(side.patched)}

    def _finish(self) -> None:
        side = self._side
        if side.missing:
            self._report |= {"outcome": "failed", "missing": side.missing}
        self._report |= {"used": side.transcript.used, "asked": sorted(side.asked)}
        self._tell(protocol.REPORT, self._report)

    def _step(self, message: bytes) -> bytes:
        self._channel.send(protocol.STEP + message)
        if (answer := self._channel.receive()) is None:
            self._give_up()
        line: bytes = answer
        return line

    def _give_up(self) -> NoReturn:
        """The parent ends both children, so no `except` in a test gets a say."""
        self._tell(protocol.REPORT, {"outcome": "broken", **self._steps()})
        os._exit(1)
