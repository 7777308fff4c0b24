"""Work whose result is the same in every test, and which is therefore done once."""

import functools
import itertools
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from jinja2 import FileSystemBytecodeCache
from sqlalchemy import Engine, event
from sqlalchemy.util import LRUCache

from grader.jobs import checks
from grader.lti import keys
from grader.web import rendering
from tests.support.once import once, shared_suite


class _CompiledStatements(LRUCache):
    """SQLAlchemy compiles each statement anew for every engine, and every test has its own."""

    def get(self, key, default=None):
        dialect, *statement = key
        return super().get((dialect.name, *statement), default)

    def __setitem__(self, key, compiled):
        dialect, *statement = key
        super().__setitem__((dialect.name, *statement), compiled)


@pytest.fixture(scope="session", autouse=True)
def shared_statements():
    statements = _CompiledStatements(5000)

    @event.listens_for(Engine, "engine_connect")
    def share(connection):
        connection.execution_options(compiled_cache=statements)


@pytest.fixture(scope="session", autouse=True)
def shared_templates(suite_cache):
    folder = suite_cache.with_name("templates")
    folder.mkdir(exist_ok=True)
    rendering._templates.bytecode_cache = FileSystemBytecodeCache(folder)


@pytest.fixture(scope="session", autouse=True)
def shared_checks(suite_cache):
    """Many tests upload the same exercise. The first has it built and proved, for all of them."""
    prove = checks.prove

    def build_once(sandbox, exercise):
        return shared_suite(sandbox, exercise, suite_cache)

    def prove_once(exercise, suite, samples, tier, jobs):
        key = (exercise.version, *samples.items())
        return once(suite_cache, key, lambda: list(prove(exercise, suite, samples, tier, jobs)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checks, "build_suite", build_once)
        patch.setattr(checks, "prove", prove_once)
        yield


@functools.cache
def _signing_key(number, **size):
    return rsa.generate_private_key(**size)


@pytest.fixture(autouse=True)
def shared_signing_keys(monkeypatch):
    """Making and validating one takes a tenth of a second. Those of one test still all differ."""
    numbers = itertools.count()
    in_turn = SimpleNamespace(
        generate_private_key=lambda **size: _signing_key(next(numbers), **size),
        RSAPrivateKey=rsa.RSAPrivateKey,
    )
    monkeypatch.setattr(keys, "rsa", in_turn)
