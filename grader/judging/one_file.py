"""`grader.grade`: from an exercise's name and a student's code to the verdict."""

import os

from grader.exercises.cache import cached_suite
from grader.exercises.exercise import load_exercise, locate
from grader.judging.judge import Judge
from grader.judging.source import file_of
from grader.judging.verdict import Verdict
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.settings import read_settings


def judge_one_file(name: str | os.PathLike[str], source: str | bytes) -> Verdict:
    exercise, settings = load_exercise(locate(os.fspath(name))), read_settings()
    content = file_of(source) if isinstance(source, str) else source
    with Sandbox(Tier(settings.sandbox)) as sandbox:
        suite = cached_suite(sandbox, exercise, settings.cache_dir)
        with Judge(sandbox, exercise, suite) as judge:
            return judge.judge(content)
