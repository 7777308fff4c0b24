"""The Markdown of statements. Pages and checks share it, so that they see the same images."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath.index import dollarmath_plugin, math_inline_dollar

# No space inside the dollars and no digit outside them, which tells a formula from two prices.
_dollars = math_inline_dollar(allow_space=False, allow_digits=False)
_double_dollars = math_inline_dollar(allow_double=True)
_PRICE_IN_PROSE = re.compile(r"\$\d[\d.,]*\s[^\W\d_]{2,}\s")  # as in "$10 or 5$"


def statement_parser() -> MarkdownIt:
    """HTML stays text."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
    parser.inline.ruler.at("math_inline", _formula)
    return parser


def _formula(state: StateInline, silent: bool) -> bool:
    """The plugin's own rule would end a formula at a dollar in code, or beyond a link's text."""
    start = state.pos
    rule = _double_dollars if state.src.startswith("$$", start) else _dollars
    if _PRICE_IN_PROSE.match(state.src, start) or not rule(state, True):
        return False
    end, state.pos = state.pos, start
    return end <= state.posMax and "`" not in state.src[start:end] and rule(state, silent)
