"""Text on its way in from files, and on its way out to people."""

import itertools
import re
from collections.abc import Iterator

import charset_normalizer

from grader.errors import InputError

_UNSEEN = re.compile(
    r"[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)

# What people may say that their file is in. Bytes alone do not tell the single-byte ones apart.
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16 without a mark",
    "cp1252": "Windows Western",
    "cp1250": "Windows Central European",
    "cp1251": "Windows Cyrillic",
    "cp1254": "Windows Turkish",
    "cp1253": "Windows Greek",
    "cp1257": "Windows Baltic",
    "cp1255": "Windows Hebrew",
    "cp1256": "Windows Arabic",
    "cp1258": "Windows Vietnamese",
    "cp874": "Windows Thai",
    "koi8_r": "KOI8-R",
    "mac_roman": "Mac Roman",
    "cp850": "MS-DOS Western",
    "cp852": "MS-DOS Central European",
    "cp866": "MS-DOS Cyrillic",
    "cp857": "MS-DOS Turkish",
    "cp737": "MS-DOS Greek",
    "cp775": "MS-DOS Baltic",
    "cp862": "MS-DOS Hebrew",
    "cp720": "MS-DOS Arabic",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean",
}


def known_encoding(encoding: str) -> str:
    if encoding not in ENCODINGS:
        raise InputError(f"the encoding is one of {', '.join(ENCODINGS)}")
    return encoding


def encoding_title(encoding: str) -> str:
    return ENCODINGS[known_encoding(encoding)]


def decoded(data: bytes, encoding: str = "") -> tuple[str, str] | None:
    """A file's text and the encoding that writes it back, or None if it is not text."""
    # Sampling next to nothing makes the first encoding that fits win. Judged as prose, code with
    # one odd character in it looks like a wrong decoding, even if it is valid UTF-8.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        return None
    return text, "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def read_text(data: bytes) -> str | None:
    """With plain line ends."""
    found = decoded(data)
    return found[0].replace("\r\n", "\n").replace("\r", "\n") if found else None


def ungarbled(name: str) -> str:
    """Zoë for ZoÃ«, which a program wrote after it had read UTF-8 as something else."""
    if name.isascii():
        return name
    import ftfy  # slow to import

    return ftfy.fix_encoding(name)


def printable(text: str, limit: int = 2000) -> str:
    """`text` cut to `limit`, with all that could steer a terminal or a database spelt out."""
    if len(text) > limit:
        text = text[:limit] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def clean(text: str) -> str:
    """Prose without the characters that nobody means to type, and that a database may refuse."""
    return _UNSEEN.sub("", text)


def one_line(text: str, limit: int = 2000) -> str:
    return printable(text.replace("\n", "\\n"), limit)


def count(number: float, noun: str, plural: str = "") -> str:
    """For staff, whose tools speak English."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def numbered(name: str, form: str = "{}-{}") -> Iterator[str]:
    """`name`, then the same with 2, 3 and so on, for the caller to take the first that is free."""
    yield name
    yield from (form.format(name, number) for number in itertools.count(2))
