"""LaTeX as MathML.

The converter's own output is not safe: it leaves an author's text unescaped, and passes on links
and styles. So its tree is written out here, with only the elements and attributes that are listed.
"""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.commands import FUNCTIONS
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

MAX_FORMULA_CHARS = 2000
# With macros, a short formula can grow without bound.
_DEFINITION = re.compile(r"\\((re)?new(command|environment)|[egx]?def|let|Declare\w+)(?![a-zA-Z])")
_ALIGNED = re.compile(r"\\(begin|end)\{aligned\}")  # which the converter knows by another name
_CHARACTER = re.compile(r"&#x[0-9A-Fa-f]{1,6};")
_TEXTS = {"mi", "mn", "mo", "mtext"}
_GROUPS = {"math", "mrow", "mstyle", "msqrt", "mpadded", "mphantom", "menclose", "mspace"}
_TABLES = {"mtable", "mtr", "mtd"}
_PARTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2)
_PARTS |= {"msubsup": 3, "munderover": 3}
_ELEMENTS = {*_TEXTS, *_GROUPS, *_TABLES, *_PARTS}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "mathsize", "mathcolor"),
    *("form", "fence", "separator", "stretchy", "largeop", "movablelimits", "accent"),
    *("accentunder", "lspace", "rspace", "minsize", "maxsize", "linethickness", "notation"),
    *("width", "height", "depth", "voffset", "columnalign"),
}


@lru_cache(maxsize=1024)
def mathml(latex: str, is_display: bool) -> Markup | None:
    """None if it is too long, or not understood."""
    if not latex.strip() or len(latex) > MAX_FORMULA_CHARS or _DEFINITION.search(latex):
        return None
    if not _is_balanced(latex):
        return None
    latex = _ALIGNED.sub(r"\\\1{align*}", latex)
    try:
        tree = convert_to_element(latex, display="block" if is_display else "inline")
        return Markup(_written(tree))
    except Exception:  # the converter's errors share no base class, and it raises Python's too
        return None


def _is_balanced(latex: str) -> bool:
    """The converter drops all that follows a brace too many, and says nothing."""
    depth = 0
    for found in re.finditer(r"\\.|[{}]", latex):
        if (depth := depth + {"{": 1, "}": -1}.get(found[0], 0)) < 0:
            return False
    return depth == 0


def _written(element: Element) -> str:
    tag, text = element.tag, element.text or ""
    is_unknown_command = tag == "mi" and re.match(r"\\[a-zA-Z]|&$", text)
    if tag not in _ELEMENTS or is_unknown_command or _PARTS.get(tag, len(element)) != len(element):
        raise ValueError(tag)
    kept = (item for item in element.attrib.items() if item[0] in _ATTRIBUTES)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in kept)
    if tag == "mi" and f"\\{text}" in FUNCTIONS:  # or `n \log n` would read "nlogn"
        tag, attributes = "mo", ' lspace="0.17em" rspace="0.17em"'
    text = escape(_CHARACTER.sub(lambda found: html.unescape(found[0]), text))
    return f"<{tag}{attributes}>{text}{''.join(map(_written, element))}</{tag}>"
