"""Work whose result is the same in every test, and which each process therefore does once."""

import pytest
from sqlalchemy import Engine, event
from sqlalchemy.util import LRUCache

from grader.jobs import checks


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
def shared_checks():
    """Many tests upload the same exercise. The first has it built and proved, for all of them."""
    build_suite, prove, suites, proofs = checks.build_suite, checks.prove, {}, {}

    def build_once(sandbox, exercise):
        if exercise.version not in suites:
            suites[exercise.version] = build_suite(sandbox, exercise)
        return suites[exercise.version]

    def prove_once(exercise, suite, samples, tier, jobs):
        key = (exercise.version, *samples.items())
        if key not in proofs:
            proofs[key] = list(prove(exercise, suite, samples, tier, jobs))
        return proofs[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checks, "build_suite", build_once)
        patch.setattr(checks, "prove", prove_once)
        yield
