"""What an exception means on this line and with these values, in a beginner's words."""

import re

from grader.judging.marking import read_answer
from grader.judging.source import SourceCode
from grader.judging.verdict import Message
from grader.sandbox.values import Raised
from grader.text import printable

_FUNCTION = "(builtin_function_or_method|function|method)"
# By type: a pattern for Python's words, whose named groups go into the message with that id.
_MEANINGS = {
    "IndexError": {
        r"pop from (an )?empty": "pop_from_empty",
        r"assignment index out of range": "assigns_past_end",
        r"out of range": "no_such_position",
    },
    "KeyError": {r"(?P<key>.+)": "no_such_key"},
    "ZeroDivisionError": {r"": "divides_by_zero"},
    "UnboundLocalError": {r"variable '(?P<name>\w+)'": "no_value_yet"},
    "AttributeError": {
        rf"^'{_FUNCTION}' object has no": "call_missing",
        r"'NoneType' object has no attribute '(?P<name>\w+)'": "attribute_of_none",
        r"^'(?P<type>\w+)' object has no attribute '(?P<name>\w+)'": "no_such_attribute",
    },
    "ValueError": {
        r"invalid literal for int\(\) with base \d+: (?P<text>.+)": "not_a_whole_number",
        r"could not convert string to float: (?P<text>.+)": "not_a_number",
        r"(?P<name>min|max)\(\) .* empty": "extreme_of_nothing",
        r"not in (list|tuple)|substring not found": "item_not_there",
        r"values to unpack": "wrong_number_to_unpack",
        r"math domain error|expected a (\w+ input|number in range)": "outside_domain",
    },
    "TypeError": {
        rf"'{_FUNCTION}' object is not subscriptable": "function_not_called",
        rf"['\"]{_FUNCTION}['\"]|not {_FUNCTION}$|, {_FUNCTION} found": "call_missing",
        r"'NoneType'|NoneType found|not NoneType|\"NoneType\"": "uses_none",
        r"for (?P<sign>\S+)( or pow\(\))?: '(?P<one>\w+)' and '(?P<other>\w+)'": "cannot_combine",
        r"concatenate (?P<one>\w+) \(not \"(?P<other>\w+)\"\)": "cannot_join",
        r"between instances of '(?P<one>\w+)' and '(?P<other>\w+)'": "cannot_compare",
        r"'(?P<type>\w+)' object is not callable": "not_callable",
        r"'(?P<type>\w+)' object is not subscriptable": "has_no_items",
        r"'(?P<type>\w+)'( object)? is not (a container or )?iterable": "cannot_loop_over",
        r"non-iterable (?P<type>\w+) object": "cannot_loop_over",
        r"object of type '(?P<type>\w+)' has no len": "has_no_length",
        r"'(?P<type>\w+)' object (does not|doesn't) support item": "cannot_change",
        r"indices must be integers( or slices)?, not '?(?P<type>\w+)": "needs_whole_number",
        r"'(?P<type>\w+)' object cannot be interpreted as an integer": "needs_whole_number",
        r"unhashable type: '(?P<type>\w+)'": "cannot_be_key",
        r"(?P<name>\w+)\(\) (takes|missing)": "misfit_arguments",
    },
    "RuntimeError": {r"changed size during iteration": "changed_while_looping"},
}
_LOOP_WITH_NAMES = re.compile(r"\bfor \(?\w+, *\w+\)? in ((?:self\.)?\w+) *(?:[:\])}]|if )")
_SHOWN_DICT = re.compile(r"""(\w+\()?\{('[^']*'|"[^"]*"|\([^)]*\)|[^,:'"]+): """)
_MAX_CODE, _MAX_NAMES = 80, 3


def explain_exception(
    error: Raised, scene: str, source: SourceCode
) -> tuple[Message | None, Message | None]:
    """What it means, and the values that the failing expression's variables had."""
    code, line, variables = _read_scene(scene, source)
    if not code or code.startswith(("raise ", "assert ")):  # it says what its author meant it to
        return None, None
    loop = _LOOP_WITH_NAMES.search(line) if "unpack" in error.message else None
    if loop and _SHOWN_DICT.match(shown := variables.get(loop[1], "")):
        own = {"code": printable(code, _MAX_CODE), "name": printable(loop[1], _MAX_CODE)}
        given = {"values": printable(f"{loop[1]} = {shown}", 100)}
        return Message("loops_over_keys", own), Message("with_values", given)
    meanings = next((own for kind, own in _MEANINGS.items() if error.is_a(kind)), {})
    meaning = None
    for pattern, id_ in meanings.items():
        if found := re.search(pattern, error.message[:300]):
            values = {key: printable(text, _MAX_CODE) for key, text in found.groupdict().items()}
            meaning = Message(id_, values | {"code": printable(code, _MAX_CODE)})
            break
    names = dict.fromkeys(re.findall(r"(?<![\w.'\"])(?:self\.)?[^\W\d]\w*", code))
    known = [printable(f"{name} = {variables[name]}", 100) for name in names if name in variables]
    if not known:
        return meaning, None
    return meaning, Message("with_values", {"values": "; ".join(known[:_MAX_NAMES])})


def has_attribute(scene: str, source: SourceCode, name: str) -> bool:
    """Whether the exception was raised in a method, whose object had this attribute by then."""
    return f"self.{name}" in _read_scene(scene, source)[2]


def _read_scene(scene: str, source: SourceCode) -> tuple[str, str, dict[str, str]]:
    """The code that raised, as far as it is on its first line, that line, and the variables."""
    match read_answer(scene or "null"):
        case (int(number), int(start), int(end), dict(variables)) if source.line(number):
            line = source.lines[number - 1].encode(errors="replace")
            code = line[max(0, start) : end if end > start else None].decode(errors="replace")
            texts = {str(name): str(text) for name, text in variables.items()}
            return code.strip(), source.lines[number - 1], texts
    return "", "", {}
