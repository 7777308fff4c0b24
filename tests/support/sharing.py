"""Work whose result is the same in every test, and which is therefore done once."""

import contextlib
import functools
import itertools
from collections import defaultdict, deque
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from jinja2 import FileSystemBytecodeCache
from sqlalchemy import Engine, event
from sqlalchemy.util import LRUCache

from grader.checking import check
from grader.jobs import amending, checks
from grader.lti import keys
from grader.sandbox.launcher import Sandbox
from grader.store.models import Base
from grader.web import rendering
from tests.support.once import shared_proof, shared_suite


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
    for mapper in Base.registry.mappers:  # a flush compiles into a cache of the mapper's own
        mapper._compiled_cache = _CompiledStatements(500)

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

    def build_once(sandbox, exercise):
        return shared_suite(sandbox, exercise, suite_cache)

    def prove_once(exercise, suite, samples, tier, jobs):
        return shared_proof(exercise, suite, samples, tier, suite_cache)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checks, "build_suite", build_once)
        patch.setattr(checks, "prove", prove_once)
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_sandboxes():
    """A check or an amendment borrows a warm sandbox, where it would start one of its own."""
    # They take turns, since an exercise must not be proved where its suite was just built.
    idle = defaultdict(deque)

    @contextlib.contextmanager
    def borrowed(tier):
        spare = idle[tier]
        sandbox = spare.popleft() if len(spare) > 1 else Sandbox(tier)
        try:
            yield sandbox
        finally:
            spare.append(sandbox)

    with pytest.MonkeyPatch.context() as patch:
        for module in (amending, check, checks):
            patch.setattr(module, "Sandbox", borrowed)
        yield
    for sandbox in itertools.chain(*idle.values()):
        sandbox.close()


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
