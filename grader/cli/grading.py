"""`grader grade`."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from grader.cli import machine
from grader.cli.files import Files
from grader.cli.options import ALL_WELL, COULD_NOT, NOT_ALL, Format
from grader.cli.output import Printer, progress, show_json, tell
from grader.errors import ExerciseError
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import Exercise, load_exercise, locate
from grader.feedback.gradescope import gradescope_json
from grader.judging.judge import Judge
from grader.judging.judge_pool import JudgePool
from grader.judging.verdict import Status, Verdict, grader_error
from grader.language import Language
from grader.sandbox.child import SandboxError
from grader.sandbox.launcher import Sandbox
from grader.settings import read_settings
from grader.text import one_line


def grade(
    sandbox: Sandbox,
    name: str,
    paths: list[str],
    form: Format,
    output: Path,
    language: Language,
    jobs: int | None,
    quiet: bool,
    no_sandbox: bool,
    zip_encoding: str = "",
    explain: bool = False,
) -> int:
    exercise = load_exercise(locate(name))
    listed, as_archive = exercise.manifest.submission, None
    if listed:  # a folder that is not one project is a class's
        from grader.exchange.class_archives import read_folder

        as_archive = partial(read_folder, exercise=exercise, encoding=zip_encoding)
    files = Files(paths, as_archive, zip_encoding, listed)
    files.open_archives(exercise)
    if not files.paths:
        return COULD_NOT
    verdicts = _judge(sandbox, exercise, files, jobs or machine.cores(), no_sandbox, explain)
    if form is Format.GRADESCOPE:
        return _for_gradescope(verdicts, files, output, language)
    printer, all_correct = Printer(form is Format.JSON, language, quiet), True
    for path, verdict in verdicts:
        owner = {"student": files.students[path]} if path in files.students else {}
        printer.verdict(path, verdict, {"file": path, **owner})
        all_correct &= verdict.status is Status.CORRECT
    printer.finish("file")
    return COULD_NOT if files.troubled else ALL_WELL if all_correct else NOT_ALL


def _judge(
    sandbox: Sandbox, exercise: Exercise, files: Files, jobs: int, no_sandbox: bool, explain: bool
) -> Iterator[tuple[str, Verdict]]:
    settings = read_settings()
    sandbox.tier = machine.tier(settings, no_sandbox)
    suite = cached_suite(sandbox, exercise, settings.cache_dir)

    def judge_file(judge: Judge, path: str) -> Verdict | None:
        if (data := files.read(path)) is None:
            return None
        judge.sandbox.start()  # a machine that has no sandbox ends the batch
        try:
            verdict = judge.judge(data)
            return _explained(judge, data, verdict) if explain else verdict
        except (ExerciseError, SandboxError) as error:
            files.refuse(path, f"this could not be judged: {error}")
            return grader_error(exercise.manifest.max_score)

    size = min(jobs, len(files.paths))
    with (
        JudgePool(sandbox, exercise, suite, size) as judges,
        progress("Grading", len(files.paths)) as advance,
    ):
        for path, verdict in zip(files.paths, judges.map(judge_file, files.paths), strict=True):
            advance()
            if verdict:
                yield path, verdict


def _explained(judge: Judge, data: bytes, verdict: Verdict) -> Verdict:
    from grader.diagnosis.where import with_where

    return with_where(judge, data, verdict)


def _for_gradescope(
    verdicts: Iterable[tuple[str, Verdict]], files: Files, output: Path, language: Language
) -> int:
    """The files are one student's upload, in which the solution may have company."""
    judged = [(path, verdict) for path, verdict in verdicts if verdict.score is not None]
    if files.troubled:  # no results.json is better than a score that may be too low
        return COULD_NOT
    path, best = max(judged, key=lambda pair: (pair[1].score, pair[1].status is Status.CORRECT))
    results = gradescope_json(one_line(files.name_of(path)), best, language)
    output.write_text(json.dumps(results, indent=2) + "\n", "ascii")
    show_json(results)
    tell(
        f"Wrote {output}" + (f" for {path}, the best of {len(judged)} files" if judged[1:] else "")
    )
    return ALL_WELL if best.status is Status.CORRECT else NOT_ALL
