"""A Dodona description, in HTML or in Markdown with HTML in it, as a statement."""

import re

from markdownify import markdownify

_CODE = re.compile(r"(?ms)(^[ \t]*```.*?^[ \t]*```|`[^`\n]+`)")
_HTML_BLOCK = re.compile(
    r"(?msi)^<(div|table|p|pre|ul|ol|figure|details|blockquote)\b.*?^ {0,3}</\1>"
)
_INLINE = {
    "samp": "`",
    "code": "`",
    "tt": "`",
    "kbd": "`",
    "b": "**",
    "strong": "**",
    "i": "*",
    "em": "*",
}
_IMAGE = re.compile(r"!\[([^\]]*)\]\([^)]*\)|(?i:<img\b[^>]*>)")
# Links to files that stay behind on Dodona.
_LOCAL_LINK = re.compile(r"\[([^\]]*)\]\((?:\./)?media/[^)]*\)")
_FORMULA = re.compile(r"\$\$([^$]+)\$\$")
_ATTRIBUTES = re.compile(r"\{: *[.#\w][^}\n]*\}")


def as_statement(title: str, text: str, is_html: bool) -> tuple[str, list[str]]:
    """And what is lost on the way."""
    parts = _CODE.split(_from_html(text) if is_html else text)
    prose = "".join(parts[::2])
    lost = ["its images"] if _IMAGE.search(prose) else []
    lost += ["its links to files in media/"] if _LOCAL_LINK.search(_IMAGE.sub("", prose)) else []
    parts[::2] = map(_plain, parts[::2])
    body = re.sub(r"(?m)^([ \t]*```)console\?lang=python.*", r"\1python", "".join(parts))
    return f"# {title}\n\n" + re.sub(r"\n{3,}", "\n\n", body).strip() + "\n", lost


def _from_html(html: str) -> str:
    # A line break in HTML is a space, and the indentation after it would make Markdown code.
    parts = re.split(r"(?is)(<pre\b.*?</pre>)", html)
    parts[::2] = (re.sub(r"\s*\n\s*", " ", part) for part in parts[::2])
    return markdownify("".join(parts), heading_style="ATX", escape_underscores=False, bullets="-")


def _plain(prose: str) -> str:
    prose = _HTML_BLOCK.sub(lambda block: f"\n{_from_html(block[0]).strip()}\n", prose)
    for tag, mark in _INLINE.items():
        prose = re.sub(rf"(?i)</?{tag}(\s[^>]*)?>", mark, prose)
    prose = re.sub(r"(?i)</?(span|div|a|p|br|center|su[bp])(\s[^>]*)?/?>", "", prose)
    prose = _IMAGE.sub(lambda image: f"({image[1]})" if image[1] else "", prose)
    prose = "\n".join(map(_with_inline_formulas, prose.split("\n")))
    return _ATTRIBUTES.sub("", _LOCAL_LINK.sub(r"\1", prose))


def _with_inline_formulas(line: str) -> str:
    """Dodona has two dollars for those too. Here, those put a formula on a line of its own."""
    return (
        line
        if _FORMULA.fullmatch(line.strip())
        else _FORMULA.sub(lambda m: f"${m[1].strip()}$", line)
    )
