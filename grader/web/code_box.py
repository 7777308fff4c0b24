"""What the box in which a student hands in opens with, and whether they have changed it since."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from grader.courses.submitting import content_of
from grader.grades.scoring import Attempt
from grader.grades.standings import verdicts
from grader.grades.visibility import skipped_cell_notes
from grader.judging.source import SourceCode
from grader.language import Language
from grader.web import listings

_FILES_TRIED = 10  # each may have 8 MiB


class BoxCode(NamedTuple):
    attempt: Attempt
    source: SourceCode
    skipped_cells: frozenset[int]

    def text(self, language: Language) -> str:
        """A notebook becomes one file, in which a cell that was skipped would spoil the others."""
        lines, headings = listings.titled_lines(self.source, language), self.source.cells
        for cell, heading in enumerate(headings, 1):
            if cell in self.skipped_cells:
                end = headings[cell] - 1 if cell < len(headings) else len(lines)
                lines[heading:end] = [f"# {line}" if line else "" for line in lines[heading:end]]
        return "\n".join(lines)

    def is_unchanged_in(self, typed: str) -> bool:
        """The box may have been filled in another language, or before there was a verdict."""
        unjudged = self._replace(skipped_cells=frozenset())
        texts = (code.text(language) for code in (self, unjudged) for language in Language)
        return any(text.rstrip("\n") == typed.rstrip("\n") for text in texts)


def latest_code(
    session: Session, attempts: Sequence[Attempt], listed: Sequence[str] = ()
) -> BoxCode | None:
    """From the last of these attempts that is code, and not a PDF, say."""
    for attempt in reversed(attempts[-_FILES_TRIED:]):
        if source := listings.source_of(content_of(session, attempt.submission_id), listed):
            skipped = _skipped_cells(session, attempt) if source.cells else frozenset()
            return BoxCode(attempt, source, skipped)
    return None


def _skipped_cells(session: Session, attempt: Attempt) -> frozenset[int]:
    notes = skipped_cell_notes(verdicts(session, [attempt]).get(attempt.verdict_id))
    return frozenset(note.line.cell for note in notes if note.line)
