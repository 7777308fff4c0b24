"""One function of one exercise, ready to judge any number of submissions."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from grader.errors import ExerciseError
from grader.exercises.building import to_case, without_detail
from grader.exercises.host import Host
from grader.exercises.inside.shrinking import complexity
from grader.exercises.manifest import Manifest
from grader.exercises.rules import Kind
from grader.exercises.skipping import run_on, tied_steps_in
from grader.exercises.suite import Batch, Case, Suite
from grader.judging.diagnosing.survey import Survey
from grader.judging.marking import Marker, Marks, read_answer
from grader.sandbox.child import Child, Oracle, StandIn, pack
from grader.sandbox.journal import Cause, Events, Run, Stop
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import UNCOUNTED_WORK, Said
from grader.sandbox.scripts import GRADED, Script, Step
from grader.sandbox.values import Raised, decode, encode

# What a function may ask of its stand-ins beyond what the reference asks of its own helpers.
_MAX_QUESTIONS = 100_000
_MAX_QUESTION_CHARS = 64 * 2**20
_OPENING_CASES = 48
_CANDIDATES = 100
_FRESH_CASES, _ANOTHER_SEED = 300, " again"
_KNOWN_ARGUMENTS = 8
_SHRUNK_CASES_KEPT = 32
_SHOWN_OUTPUT = 1000
_SPARE_ANSWER_CHARS = 4000


class Task:
    def __init__(self, name: str, manifest: Manifest, suite: Suite, host: Host) -> None:
        self.name = name
        self.host = host
        self.manifest = manifest
        self.rules = manifest.functions[name]
        self.suite = suite.functions[name]
        self.helpers = manifest.helpers(name)
        self.forbidden = manifest.forbidden(name)
        if self.rules.work:
            self.forbidden += (UNCOUNTED_WORK,)
        self._playing = manifest.playing(name)
        self.starts_afresh = self.rules.kind is Kind.PROGRAM or self._playing.renews
        self.marker = Marker(name, self.rules, self.suite, host)
        self.budget = Budget(
            max(manifest.limits.call_seconds, self.suite.call_seconds),
            max(manifest.limits.function_seconds, self.suite.function_seconds),
        )
        self._helper_suites = {helper: suite.functions[helper] for helper in self.helpers}
        # Students' smallest failing cases are mostly the same few.
        self.simpler = lru_cache(_SHRUNK_CASES_KEPT)(self._simpler)
        self.dialogue = lru_cache(_SHRUNK_CASES_KEPT)(self._dialogue)

    def run(
        self,
        child: Child | None,
        written: str,
        batch: Batch,
        budget: Budget | None = None,
        watched: tuple[str, ...] = (),
    ) -> Marks:
        if child is None:
            return self.marker.mark(batch, Run([], stop=Stop(Cause.CRASH)))
        output = self.manifest.limits.output_chars
        run = child.call(
            written,
            batch.packed,
            budget or self.budget,
            output_limit=output
            if self.rules.printing == "compared"
            else min(output, _SHOWN_OUTPUT),
            answer_limit=self._answer_limit,
            watched=watched,
            draws=self.rules.draws,
            playing=self._playing,
        )
        return self.marker.mark(batch, run)

    def _dialogue(self, case: Case) -> list[tuple[Said, str]]:
        """The reference's, with its prompts and what is typed. Empty if it cannot be had."""
        with contextlib.suppress(ExerciseError):
            run = self.host.call(self.name, Batch((case,)).packed)
            return run.events.get(0, Events()).dialogue
        return []

    @property
    def can_shrink(self) -> bool:
        """Leaving steps out needs no word from the author. Changing a value does."""
        return self.rules.kind in (Kind.CLASS, Kind.METHOD) or bool(
            {"valid", "shrinker"} & set(self.suite.hooks)
        )

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.suite.visible, self.suite.parameters, self.host.solution)

    @cached_property
    def fresh_cases(self) -> Batch:
        """New draws of the visible families, for what must hold beyond the stored cases."""
        try:
            families = self.host.generate(_ANOTHER_SEED)
        except ExerciseError:  # a generator that works only with its usual seed
            return Batch()
        known = {case.arguments for case in (*self.suite.visible.cases, *self.suite.hidden.cases)}
        own = (each for each in families if each.function == self.name and not each.hidden)
        new = sorted(
            {case for each in own for case in each.arguments} - known, key=lambda c: (len(c), c)
        )
        return self.answered(new[:: len(new) // _FRESH_CASES + 1])

    @cached_property
    def examples(self) -> tuple[int, ...]:
        """The places among the visible cases of those that the statement shows."""
        own = (each for each in self.suite.families if each.is_examples)
        return tuple(dict.fromkeys(index for family in own for index in family.members))

    @cached_property
    def opening(self) -> Batch:
        """The simplest few cases."""
        return Batch(self.suite.visible.cases[:_OPENING_CASES])

    def _simpler(self, case: Case) -> Batch:
        """Valid cases that are simpler than this one, and not hidden."""
        hidden = {each.arguments for each in self.suite.hidden.cases}
        known = self._known_arguments if case.is_script else {}
        inputs = self.host.simpler(self.name, case, _CANDIDATES, known)
        cases = self.answered([each for each in inputs if each not in hidden]).cases
        return Batch(tuple(c for c in cases if c.printed.strip() or not case.printed.strip()))

    def answered(self, inputs: list[str]) -> Batch:
        """With the reference's answers, and without those that it takes for invalid."""
        if self.name in self.host.from_review.left_out:  # so it is in doubt beyond the suite
            known = {case.arguments for case in self.suite.visible.cases}
            inputs = [each for each in inputs if each in known]
        if not inputs:
            return Batch()
        run = run_on(self.host, self.name, inputs)
        usable = list(range(len(run.answers)))
        if self.rules.skip_ties:
            steps = tied_steps_in(run, self.host, self.name, inputs)
            usable = [index for index, step in enumerate(steps) if step is None]
        cases = []
        for index in usable:
            with contextlib.suppress(ExerciseError):
                cases.append(to_case(inputs[index], run, index, self.rules))
        return Batch(tuple(cases))

    @cached_property
    def _known_arguments(self) -> dict[str, list[Any]]:
        """By method: the simplest that the visible scripts give it, and so surely allowed."""
        found: dict[str, dict[str, Any]] = {}
        for case in (case for case in self.suite.visible.cases if case.is_script):
            script = Script.from_data(decode(case.arguments))
            for step in script.steps if len(script.steps) > 1 else ():
                if step.names_needed() <= {step.owner}:
                    own = found.setdefault(step.member or step.target, {})
                    own[encode(step.arguments)] = step.arguments
        return {
            name: sorted(own.values(), key=complexity)[:_KNOWN_ARGUMENTS]
            for name, own in found.items()
        }

    @cached_property
    def _answer_limit(self) -> int:
        """A right answer is about as long as the reference's, unless a checker allows others."""
        limit = 4 * self.suite.longest_answer + _SPARE_ANSWER_CHARS
        return max(limit, 2**16) if "checker" in self.suite.hooks else limit

    @cached_property
    def _tables(self) -> dict[bool, dict[str, bytes]]:
        """Apart for the hidden cases, of which no trace may reach a child that runs the others."""
        batches = {False: self.suite.visible, True: self.suite.hidden}
        return {
            hidden: self.host.helper_calls(self.name, batch, self.helpers)
            for hidden, batch in batches.items()
        }

    def stand_ins(self, helpers: Sequence[str], hidden: bool) -> tuple[list[StandIn], Oracle]:
        tables = self._tables[hidden]
        stand_ins = [
            StandIn(
                helper, self.manifest.aliases(helper), own.parameters, tables[helper], own.keywords
            )
            for helper, own in self._helper_suites.items()
            if helper in helpers
        ]
        return stand_ins, _Oracle(self.host, self.manifest, helpers, self.budget.total)


@dataclass
class _Oracle:
    """Answers one child's questions to the reference's helpers, within bounds."""

    host: Host
    manifest: Manifest
    helpers: Sequence[str]
    seconds: float
    questions: int = _MAX_QUESTIONS
    chars: int = _MAX_QUESTION_CHARS

    def __call__(self, helper: str, encoded: str) -> str | None:
        self.questions -= 1
        self.chars -= len(encoded)
        if helper not in self.helpers or min(self.questions, self.chars, self.seconds) < 0:
            return None
        arguments = read_answer(encoded)
        try:
            packed = called = pack(arguments if isinstance(arguments, dict) else tuple(arguments))
            if has_keywords := isinstance(arguments, dict):
                step = Step(GRADED, tuple(arguments["arguments"]), dict(arguments["keywords"]))
                called = pack(Script((step,)).to_data())
        except (TypeError, ValueError, KeyError):  # not plain data
            return encode(Raised("TypeError"))
        run = self.host.call(helper, [called])
        self.seconds -= run.cpu
        if run.stop:
            return None
        if not run.events and not has_keywords:
            keeps_message = self.manifest.functions[helper].exception_messages == "compared"
            return without_detail(run.answers[0], keeps_message)
        self.seconds -= run.cpu  # for the second run, which watches its effects
        try:
            return self.host.observe_helper(helper, packed)
        except ExerciseError:  # the effects of these arguments are too large to carry
            return None
