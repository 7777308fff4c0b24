"""A dialogue as text: typed lines have a mark in the margin, and the difference one below it."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from grader.feedback.catalogue import word
from grader.judging.verdict import Counterexample, Dialogue, Piece, PieceKind
from grader.language import Language

_STYLES = {
    PieceKind.PROMPT: "dim",
    PieceKind.TYPED: "bold underline cyan",
    PieceKind.DIFFERENCE: "reverse",
    PieceKind.END: "reverse",
}


def visible(piece: Piece, language: Language) -> str:
    """A difference must show, also where it is only a space or the end of a line."""
    if piece.kind is PieceKind.END:
        return word("label.output_ends", language)
    if piece.kind is PieceKind.DIFFERENCE:
        return piece.text.replace(" ", "␣") or "⏎"
    return piece.text


def dialogues(example: Counterexample) -> dict[str, Dialogue]:
    """Those that are worth showing, by the key of their label."""
    if example.dialogue is None or example.expected_dialogue is None:
        return {}
    if example.written_file and not (example.dialogue or example.expected_dialogue):
        return {}
    return {"expected_dialogue": example.expected_dialogue, "dialogue": example.dialogue}


def pieces_shown(example: Counterexample) -> list[Piece]:
    lines = (line for dialogue in dialogues(example).values() for line in dialogue)
    return [piece for line in lines for piece in line]


def has_typed_lines(example: Counterexample) -> bool:
    return any(piece.kind is PieceKind.TYPED for piece in pieces_shown(example))


def dialogue_lines(dialogue: Dialogue, language: Language) -> Iterator[Text]:
    if not dialogue:
        yield Text(f"  {word('label.nothing', language)}", "dim")
    for pieces in dialogue:
        is_typed = any(piece.kind is PieceKind.TYPED for piece in pieces)
        line, column = Text.assemble(("> " if is_typed else "  ", "cyan")), None
        for piece in pieces:
            if piece.is_mark and column is None:
                column = cell_len(line.plain)
            line.append(visible(piece, language), _STYLES.get(piece.kind, ""))
        yield line
        if column is not None:
            yield Text.assemble(
                " " * column, (f"^ {word('label.difference', language)}", "bold red")
            )
