"""One unit of grading capacity: a sandbox, and the judges that are warm in it."""

import contextlib
import logging
import time
from collections.abc import Mapping
from typing import Self

from grader.errors import ExerciseError, ServiceError
from grader.jobs import abilities, helping, leases
from grader.jobs.leases import Claim, Trouble
from grader.jobs.reusing import EarlierVerdicts, judge_build
from grader.judging.judge import Judge
from grader.judging.verdict import Verdict
from grader.sandbox.child import SandboxError
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.store.database import Database
from grader.store.leases import keeping
from grader.store.versions import load_version

log = logging.getLogger(__name__)

_WARM_JUDGES = 8
_TROUBLES = ((ExerciseError, Trouble.EXERCISE), (SandboxError, Trouble.SANDBOX))


class Slot:
    """For one thread."""

    def __init__(self, database: Database, tier: Tier, lease_seconds: float) -> None:
        self._database = database
        self._sandbox = Sandbox(tier)
        self._lease_seconds = lease_seconds
        self.lacking = abilities.lacking(tier)
        self._judges: dict[str, Judge] = {}  # the latest used comes last
        self._earlier = EarlierVerdicts()
        self._is_on_a_backlog = False  # of imports or regrades

    def grade_next(self) -> bool:
        """Take one job, or one request for help, to its end. False if none is due.

        Raises if the database or this machine's sandbox is unfit. No job loses a try to a sandbox
        that cannot even start, since another machine's may be sound.
        """
        try:
            self._sandbox.start()
        except SandboxError:
            leases.note(self._database, Trouble.SANDBOX)
            raise
        # Help is looked for only when no submission waited last time, to spare those a query.
        if self._is_on_a_backlog and self._help_next():
            return True
        held = leases.claim(self._database, self._lease_seconds, self.lacking)
        self._is_on_a_backlog = held is not None and held.waited_for_since is None
        if not held:
            return self._help_next()
        started, starts = time.monotonic(), self._sandbox.starts
        about = {"job": held.job_id, "try": held.tries, "submissions": held.submissions}
        try:
            with keeping(self._database, held, self._lease_seconds):
                judge, urgent = self._judge(held.exercise_hash), held.waited_for_since is not None
                verdict = self._reused(held, judge) or judge.judge(held.content, urgent)
            stored = self._store(held, verdict, judge_build(judge.manifest))
        except ServiceError:
            raise
        except Exception as error:
            self._fail(held, error, about)
            return True
        ms = round(1000 * (time.monotonic() - started))
        facts = {"round": held.round_id, "status": verdict.status, "ms": ms}
        log.info("judged" if stored else "lease lost", extra=about | facts)
        if self._sandbox.starts > starts:  # the judge got over the loss of its template
            leases.note(self._database, Trouble.SANDBOX)
        return True

    def _reused(self, held: Claim, judge: Judge) -> Verdict | None:
        if not held.round_in_use:
            return None
        with self._database.reading() as session:
            return self._earlier.find(session, held, judge)

    def _help_next(self) -> bool:
        if not (held := helping.claim(self._database, self._lease_seconds, self.lacking)):
            return False
        try:
            with keeping(self._database, held, self._lease_seconds):
                found = helping.answer(self._judge(held.exercise_hash), held)
            helping.finish(self._database, held, found)
        except ServiceError:
            raise
        except Exception as error:
            self._fail(held, error, {"help": held.job_id, "try": held.tries})
        return True

    def _fail(
        self, held: Claim | helping.HelpClaim, error: Exception, about: Mapping[str, object]
    ) -> None:
        trouble = next((t for kind, t in _TROUBLES if isinstance(error, kind)), Trouble.GRADER)
        known = trouble is not Trouble.GRADER
        reason = f"the {trouble} failed: {error if known else repr(error)}"
        log.warning("try failed", extra={**about, "cause": reason}, exc_info=not known)
        self._forget(held.exercise_hash)
        leases.fail(self._database, held, trouble, reason)

    def _store(self, held: Claim, verdict: Verdict, build: str) -> bool:
        """Outlasts a restart of the database, rather than spend a try and judge again."""
        deadline = time.monotonic() + self._lease_seconds
        while time.monotonic() < deadline:
            with contextlib.suppress(ServiceError):
                return leases.finish(self._database, held, verdict, build)
            time.sleep(0.5)
        return leases.finish(self._database, held, verdict, build)

    def _judge(self, version: str) -> Judge:
        if not (judge := self._judges.pop(version, None)):
            with self._database.reading() as session:
                judge = Judge(self._sandbox, *load_version(session, version))
        self._judges[version] = judge
        if len(self._judges) > _WARM_JUDGES:
            self._forget(next(iter(self._judges)))
        return judge

    def _forget(self, version: str) -> None:
        if judge := self._judges.pop(version, None):
            judge.close()

    def close(self) -> None:
        for version in list(self._judges):
            self._forget(version)
        self._sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
