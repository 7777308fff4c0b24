"""Code and statements as pages show them. Text only ever becomes markup by being escaped."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from grader.exercises.images import ImageAddress
from grader.exercises.markdown import statement_parser
from grader.exercises.rules import Kind
from grader.feedback.catalogue import word
from grader.judging.project_source import source_for
from grader.judging.source import SourceCode
from grader.judging.verdict import Verdict
from grader.language import Language
from grader.text import printable
from grader.web.formulas import mathml

MAX_LINES = 5000
_EXCERPT_LINES, _LONG_EXCERPT_LINES = 40, 120
# Colouring and comparing take quadratic time on odd files, and no student's answer is this long.
_FANCY_LINES, _FANCY_CHARS = 1000, 30_000
_CLASSES = (
    (Comment, "remark"),
    (String, "text"),
    (Number, "figure"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Function, "defined"),
    (Name.Class, "defined"),
    (Name.Builtin, "builtin"),
)
_lexer = PythonLexer(stripnl=False)


def source_of(content: bytes, listed: Sequence[str] = ()) -> SourceCode | None:
    """`listed` are the files that the exercise asks for, if it takes a project."""
    return source_for(content, listed)


def titled_lines(source: SourceCode, language: Language) -> list[str]:
    """With the heading of each of a notebook's cells as a comment in the reader's language."""
    lines = list(source.lines)
    for cell, heading in enumerate(source.cells, 1):
        lines[heading - 1] = f"# --- {word('page.code_cell', language, number=cell)} ---"
    return lines


def code_of(content: bytes, language: Language = Language.EN) -> str | None:
    source = source_of(content)
    return "\n".join(titled_lines(source, language)) if source else None


def _lines(code: str) -> list[str]:
    lines = code.rstrip("\n").split("\n")
    shown = [printable(line.expandtabs(4).replace("\xa0", " "), 1000) for line in lines[:MAX_LINES]]
    return [*shown, "…"] if len(lines) > MAX_LINES else shown


def _is_modest(lines: Sequence[str]) -> bool:
    return len(lines) <= _FANCY_LINES and sum(map(len, lines)) <= _FANCY_CHARS


def highlight(code: str) -> list[Markup]:
    """One item for each line."""
    lines = _lines(code)
    if not _is_modest(lines):
        return [escape(line) for line in lines]
    found: list[list[str]] = [[]]
    for token, text in _lexer.get_tokens("\n".join(lines)):
        name = next((name for kind, name in _CLASSES if token[: len(kind)] == kind), None)
        for index, part in enumerate(text.split("\n")):
            if index:
                found.append([])
            found[-1].append(
                f'<span class="{name}">{escape(part)}</span>' if name else escape(part)
            )
    return [Markup("".join(parts)) for parts in found[: len(lines)]]


def excerpt(code: str, function: str, kind: Kind = Kind.FUNCTION) -> list[tuple[int, Markup]]:
    """The numbered lines of one function or class, or else the file's start.

    A method is shown with its whole class, because its fault may lie in any other method.
    """
    lines, target = _lines(code), re.escape(function.partition(".")[0])
    heading = rf" *def +{target} *\(" if kind is Kind.FUNCTION else rf"class +{target}\b"
    starts = [n for n, line in enumerate(lines) if re.match(heading, line)]
    if kind is Kind.PROGRAM:
        starts = []
    most = _EXCERPT_LINES if kind is Kind.FUNCTION else _LONG_EXCERPT_LINES
    start = starts[-1] if starts else 0
    beyond = (n for n in range(start + 1, len(lines)) if re.match(r"[^\s#)]", lines[n]))
    end = min(next(beyond, len(lines)) if starts else len(lines), start + most)
    return list(enumerate(highlight("\n".join(lines[start:end])), start + 1))


class ListedLine(NamedTuple):
    position: int  # in the whole source, as a verdict counts
    number: int  # in its file. It is 0 for the heading of a project's file.
    file: str
    html: Markup


def listing(source: SourceCode, numbered: Iterable[tuple[int, Markup]]) -> list[ListedLine]:
    """With a heading wherever the lines of another of a project's files begin."""
    rows: list[ListedLine] = []
    for position, html in numbered:
        path, heading = source.file_at(position) or ("", 0)
        if path and (not rows or rows[-1].file != path):
            rows.append(ListedLine(heading, 0, path, escape(printable(path, 200))))
        if position > heading:
            rows.append(ListedLine(position, position - heading, path, html))
    return rows


def whole_listing(source: SourceCode | None, language: Language) -> list[ListedLine]:
    if not source:
        return []
    return listing(source, enumerate(highlight("\n".join(titled_lines(source, language))), 1))


def position_of(rows: Sequence[ListedLine], file: str | None, number: int | None) -> int | None:
    """Without a file it is the first, as for a comment from before the exercise took several."""
    wanted = (file or rows[0].file if rows else "", 0 if file and not number else number)
    return next((row.position for row in rows if (row.file, row.number) == wanted), None)


def marked_lines(verdict: Verdict | None, function: str | None = None) -> set[int]:
    """The lines at fault. A wrong answer alone points at none."""
    if not verdict:
        return set()
    wanted = (each for each in verdict.functions if function in (None, each.name))
    messages = [message for each in wanted for message in (each.problem, each.hint)]
    messages += verdict.notes if verdict.status == "syntax_error" else ()
    return {message.line.number for message in messages if message and message.line}


class DiffLine(NamedTuple):
    kind: str  # same, removed, added, gap, or file-name
    old: int | None
    new: int | None
    html: Markup


def compare(old: str, new: str) -> Iterable[DiffLine] | None:
    """None if they are too long to compare."""
    before, after = _lines(old), _lines(new)
    if not (_is_modest(before) and _is_modest(after)):
        return None
    groups = difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(3)
    return list(_diff_lines(groups, highlight(old), highlight(new)))


def compare_sources(old: SourceCode | None, new: SourceCode | None) -> list[DiffLine] | None:
    """File by file. None if one is too long to compare."""
    before, after, found = _texts(old), _texts(new), []
    for path in after | before:
        if (own := compare(before.get(path, ""), after.get(path, ""))) is None:
            return None
        if path and own:
            found.append(DiffLine("file-name", None, None, escape(printable(path, 200))))
        found += own
    return found


def _texts(source: SourceCode | None) -> dict[str, str]:
    if not source:
        return {}
    if not source.files:
        return {"": "\n".join(titled_lines(source, Language.EN))}
    return {file.path: source.text_of(file) for file in source.files}


def _diff_lines(groups: Iterable[Any], old: list[Markup], new: list[Markup]) -> Iterator[DiffLine]:
    for index, group in enumerate(groups):
        if index:
            yield DiffLine("gap", None, None, Markup("⋯"))
        for tag, i, i_end, j, j_end in group:
            if tag == "equal":
                yield from (
                    DiffLine("same", i + n + 1, j + n + 1, old[i + n]) for n in range(i_end - i)
                )
            else:
                yield from (DiffLine("removed", n + 1, None, old[n]) for n in range(i, i_end))
                yield from (DiffLine("added", None, n + 1, new[n]) for n in range(j, j_end))


@lru_cache(maxsize=64)
def statement_html(text: str) -> Markup:
    """Without the exercise's images, for which there is `statements.statement_of`."""
    return markdown_html(text, lambda _: None)


def markdown_html(text: str, source_of_image: Callable[[ImageAddress], str | None]) -> Markup:
    """Markdown, in which HTML stays text. The page has its own title, so the statement's goes."""

    def colour(code: str, language: str, _: str) -> str:
        inner = Markup("\n").join(highlight(code)) if language == "python" else escape(code)
        return f'<pre tabindex="0"><code>{inner}</code></pre>'

    markdown = statement_parser()
    markdown.options["highlight"] = colour
    for kind in ("math_inline", "math_inline_double", "math_block"):
        markdown.add_render_rule(kind, lambda _, tokens, index, *__: _formula_html(tokens[index]))
    tokens = markdown.parse(text)
    if tokens and tokens[0].tag == "h1":
        tokens = tokens[3:]
    for token in tokens:
        token.attrs.pop("style", None)  # which the content security policy would refuse
        token.tag = "h2" if token.tag == "h1" else token.tag
        for image in (each for each in token.children or () if each.type == "image"):
            _give_source(image, source_of_image)
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def _give_source(image: Token, source_of_image: Callable[[ImageAddress], str | None]) -> None:
    """An image that cannot be shown becomes its description."""
    address = ImageAddress(str(image.attrs["src"]))
    if source := address.url if address.is_embedded else source_of_image(address):
        image.attrs["src"] = source
    else:
        image.type = "text"
    for part in image.children or ():
        if part.type.startswith("math_"):  # which the alt text would otherwise lose
            part.type = "text"


def _formula_html(token: Token) -> str:
    is_display = token.markup == "$$"
    if not (html := mathml(token.content, is_display)):
        html = escape(f"{token.markup}{token.content}{token.markup}")
    elif is_display:  # a wide one scrolls, which the keyboard must be able to do
        html = Markup('<span class="formula" tabindex="0">{}</span>').format(html)
    return f"<p>{html}</p>\n" if token.block else str(html)
