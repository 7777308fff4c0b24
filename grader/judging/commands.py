"""Jupyter's own commands, such as `!pip` and `%time`, turned into Python line for line."""

import re

# Quotes only within a subscript, or `print("x = %d" % x)` would be an assignment of `%d`.
_TARGETS = r"""(?:[\w.,:*() \t]|\[(?:[\w:+-]*+|'\w*+'|"\w*+")\])++"""
_COMMAND = rf"""
      (?:{_TARGETS}=[ \t]*+)? (?: !(?!=) | %%?[ ]*+[^\W\d] )   # !ls, %cd, files = !ls
    | [!%?] | [/,;][^\W\d]                                     # ?len, and calls without brackets
    | [\w.*()\[\] -]++\?\??[ \t]*+$                            # len?, str.*find*?
"""
# Any cell may have this, and a file only at its top, where `join_cells` repeats it.
_FUTURE = r"| from[ ]__future__[ ]import[ ][\w ,]++$"
# Jupyter takes these for commands without a `%`, if they are alone in their cell.
_INSTALL = r"| (?:pip3?|conda)[ ]++(?:un)?install\b"
# Brackets, strings and comments are matched to get past them.
_PYTHON = r"""
    (?P<open>[(\[{]) | (?P<close>[)\]}]) | \\\n[ \t]*+(?=.) | \#.*
    | (?P<long>"{3}|'{3}) (?: \\[\s\S] | (?!(?P=long))[\s\S] )*+ (?P=long)?
    | (?P<short>["']) (?: \\[\s\S] | (?!(?P=short)). )*+ (?P=short)?
    | \n
"""
_TIMED = rf"(?P<assignment>{_TARGETS}=[ \t]*+)?%time[ \t]++(?P<statement>[^-\s#%!].*)"
_CONTINUED_LINE = r"(?:.*\\\n)*+.*"


def is_command(line: str) -> bool:
    """Whether a line that Python refused is clearly one of Jupyter's."""
    return bool(re.match(rf"(?x) (?:\w++[ ]*+=[ ]*+)? (?:![ ]*+[a-z.]|%%?[a-z]) {_INSTALL}", line))


def without_commands(code: str, is_export: bool = False) -> str:
    """Only where a statement starts: inside brackets, `%len(x)` is Python."""
    command = re.compile(rf"(?mx) [ \t]*+ (?= {_COMMAND} {_INSTALL if is_export else _FUTURE} )")
    python, continued = re.compile(_PYTHON, re.VERBOSE), re.compile(_CONTINUED_LINE)
    parts, copied, position, depth = [], 0, 0, 0
    starts_statement = True
    while True:
        if starts_statement and (indent := command.match(code, position)):
            line = continued.match(code, indent.end())
            assert line
            parts += [code[copied : line.start()], _as_python(line[0])]
            copied = position = line.end()
        if not (token := python.search(code, position)):
            return "".join(parts) + code[copied:]
        position = token.end()
        if is_export and starts_statement and _is_text_with_latex(code, token):
            parts += [code[copied : token.start()], "r"]
            copied = token.start()
        if token["open"]:
            depth += 1
        elif token["close"]:
            depth -= 1
        starts_statement = token[0] == "\n" and depth <= 0


def _is_text_with_latex(code: str, token: re.Match[str]) -> bool:
    r"""Colab exports a text cell as a string, in which Python refuses `\underline` or `\xi`."""
    starts_line = token.start() == 0 or code[token.start() - 1] == "\n"
    return bool(token["long"] and starts_line and re.search(r"\\[uUxN]", token[0]))


def _as_python(command: str) -> str:
    """`%time` runs its statement, and what that assigns stays. No other command is run."""
    if timed := re.fullmatch(_TIMED, command):
        return (timed["assignment"] or "") + timed["statement"]
    return "pass  # " + command.replace("\n", "\n# ")
