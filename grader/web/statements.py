"""A statement as its page shows it.

Its images are embedded, so whoever may read the statement sees them, and nobody else.
"""

from markupsafe import Markup

from grader.exercises.exercise import MAX_BYTES, Exercise
from grader.exercises.images import ImageAddress
from grader.web import listings

_MAX_EMBEDDED_CHARS = 2 * MAX_BYTES  # one image can be shown any number of times


def statement_of(exercise: Exercise, language: str) -> Markup | None:
    if not (text := exercise.statement(language)):
        return None
    if not exercise.image_names:
        return listings.statement_html(text)
    return listings.markdown_html(text, _Embedder(exercise).source)


class _Embedder:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise, self._room = exercise, _MAX_EMBEDDED_CHARS

    def source(self, address: ImageAddress) -> str | None:
        content = self._exercise.image_base64(address.path)
        if content is None or len(content) > self._room:
            return None
        self._room -= len(content)
        return f"data:{address.media_type};base64,{content}"
