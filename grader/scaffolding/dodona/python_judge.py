"""Reads the pairs of N.in and N.out that Dodona's Python judge takes.

N.in holds either many inputs for a program, one below the other, or examples in an extended form
of doctest. N.out holds the output and, below a line of hyphens, the settings.
"""

import ast
import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from grader.errors import InputError
from grader.scaffolding.dodona.evaluation import (
    Evaluation,
    ProgramRun,
    Session,
    Tab,
    prints,
    raises,
    returns,
)

_SETTING = re.compile(r"(?m)^([a-z][a-z ]+?) *: *(.*?) *$")
_TAG = re.compile(r"(?ms)^<([A-Z]+)\b([^>]*?)(?:/>|>\n?(.*?)</\1>)[ \t]*\n?")
_EXAMPLE = re.compile(r"(?m)^>>>(?: (.*))?\n((?:\.\.\.(?: .*)?\n)*)")
_FLAGS = re.compile(r"\s*#\s*doctest:(.*)")
_PLAIN_PROCESSOR = r"(Default|Output)Processor\((\w+=[\w.]+,? *)*\)"
_FILE_CHECKER = r"""FileContentChecker\(\s*['"]([^'"]+)['"]\s*(,\s*\w+=\w+\s*)*\)"""
_USUAL_DECIMALS = 2
# These say how Dodona lays out its feedback, or how the file is to be read.
_OF_NO_CONSEQUENCE = r"tab name|continue upon|independent|block|python input|used output|comparison"


def read_pair(name: str, given: str, expected: str, found: Evaluation) -> None:
    """`given` and `expected` are the texts of NAME.in and NAME.out."""
    output, tail = _parted(expected)
    settings = dict(_SETTING.findall(_TAG.sub("", tail)))
    _read_translations(tail, found)
    if re.search(r"(?m)^>>> ", given):
        found.sessions += _sessions(name, given, settings, found)
    else:
        runs = [
            ProgramRun("".join(f"{x}\n" for x in lines)) for lines in _blocks(name, given, settings)
        ]
        found.tabs.append(Tab(f"{name}.out", runs, output))
        _read_comparison(name, settings, tail, found)
    found.left_out += [
        f"{name}.out: the setting “{key}”"
        for key in settings
        if not re.search(_OF_NO_CONSEQUENCE, key)
    ]


def _parted(text: str) -> tuple[str, str]:
    """The output may have lines of hyphens too, so it is the last that settings or tags follow."""
    for rule in reversed(list(re.finditer(r"(?m)^-{3,}[ \t]*$", text))):
        tail = text[rule.end() :]
        if not _SETTING.sub("", _TAG.sub("", tail)).strip() and tail.strip():
            return text[: rule.start()], tail
    return text, ""


def _read_translations(tail: str, found: Evaluation) -> None:
    for tag, attributes, content in _TAG.findall(tail):
        if tag == "LANGUAGE" and (language := _attribute(attributes, "code")):
            for kind, own in re.findall(r"<(\w+)\b([^>]*)>", content):
                if kind in ("function", "class"):
                    names = found.names.setdefault(_attribute(own, "from"), {})
                    names[language] = _attribute(own, "to")
                else:
                    found.translated.add(language)


def _attribute(attributes: str, name: str) -> str:
    found = re.search(rf"""\b{name}\s*=\s*(["'])(.*?)\1""", attributes)
    return found[2] if found else ""


def _blocks(name: str, text: str, settings: Mapping[str, str]) -> list[list[str]]:
    lines = text.removesuffix("\n").split("\n") if text else []
    count, size = settings.get("block count", "one"), settings.get("input block size", "first line")
    if count == "one" or settings.get("blockwise execution") == "false" or not lines:
        return [lines]
    if count == "first line":
        lines = lines[1:]
    elif count.startswith("ends with") and lines[-1] == count.removeprefix("ends with").strip():
        lines = lines[:-1]
    if size.startswith("ends with"):
        return _ending_with(size.removeprefix("ends with").strip(), lines)
    blocks, start = [], 0
    while start < len(lines):
        length = size if size != "first line" else lines[start].strip()
        if not re.fullmatch(r"[0-9]{1,6}", length) or size == "0":
            raise InputError(f"evaluation/{name}.in cannot be cut into blocks of size “{size}”")
        end = start + int(length) + (size == "first line")
        blocks.append(lines[start:end])
        start = end
    return blocks


def _ending_with(mark: str, lines: list[str]) -> list[list[str]]:
    """The mark is part of the input if the last block has it too."""
    is_kept = lines[-1:] == [mark]
    blocks: list[list[str]] = [[]]
    for line in lines:
        if line != mark or is_kept:
            blocks[-1].append(line)
        if line == mark:
            blocks.append([])
    return blocks[:-1] if is_kept else blocks


def _read_comparison(name: str, settings: dict[str, str], tail: str, found: Evaluation) -> None:
    """It takes what it has read out of `settings`."""
    comparison = settings.get("comparison", "ignore extra whitespace")
    if comparison != "exact match":
        found.settings.setdefault("compare", "words")
    if re.fullmatch(r"-?[0-9]{1,2}", exponent := settings.pop("ignore fp rounding", "")):
        found.settings |= {"compare": "numbers", "tolerance": min(0.1, 10.0 ** int(exponent))}
    if settings.pop("case sensitive", "").lower() == "false":
        found.settings["ignore_case"] = True
    orders = [f"{each} order sensitive" for each in ("line", "field")]
    lenient = [key for key in orders if settings.pop(key, "").lower() == "false"]
    lenient += ["ignore whitespace"] if comparison == "ignore whitespace" else []
    lenient += ["its own evaluation function"] if "<DEFINITION" in tail else []
    found.gaps += [
        f"{name}.out accepts more than one output ({reason}): write a @checker that does too"
        for reason in lenient
    ]


@dataclass
class _Example:
    line: int
    source: str
    want: str
    flags: set[str]
    tags: list[tuple[str, str, str]]  # name, attributes and content
    starts_paragraph: bool


def _examples(text: str) -> Iterator[_Example]:
    text = text.rstrip("\n") + "\n"
    prompts, line, position, is_new = list(_EXAMPLE.finditer(text)), 1, 0, True
    for prompt, following in zip(prompts, [*prompts[1:], None], strict=True):
        line += text.count("\n", position, prompt.start())
        position = prompt.start()
        below = text[prompt.end() : following.start() if following else None]
        want, blank, _ = ("\n" + _TAG.sub("", below)).partition("\n\n")
        source = "\n".join([prompt[1] or "", *(each[4:] for each in prompt[2].splitlines())])
        flags = set(re.findall(r"[A-Z_]+", "".join(_FLAGS.findall(source))))
        want = want.strip("\n").replace("<BLANKLINE>", "")
        yield _Example(line, _FLAGS.sub("", source), want, flags, _TAG.findall(below), is_new)
        is_new = bool(blank) or bool(want and re.search(r"(?m)^#", want))


def _sessions(
    name: str, text: str, settings: Mapping[str, str], found: Evaluation
) -> list[Session]:
    """Each is a paragraph, or several if a later one uses a name that an earlier one sets."""
    sessions: list[Session] = []
    set_in: dict[str, int] = {}
    sticky: list[str] = []
    drawing = set(_drawing_processors(text))
    for example in _examples(text):
        if example.starts_paragraph or not set_in:
            sessions.append(Session(f"{name}.in, line {example.line}"))
        if "CLEARSTICKY" in example.flags:
            sticky.clear()
        own = [(a, content.strip()) for tag, a, content in example.tags if tag == "OUTPUTPROCESSOR"]
        processors = [*(() if "NOSTICKY" in example.flags else sticky), *(each for _, each in own)]
        sticky += [each for attributes, each in own if "sticky" in attributes]
        try:
            tree = ast.parse(example.source)
        except (SyntaxError, ValueError, RecursionError):
            sessions[-1].obstacle = "it is not Python"
            continue
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        needed = (set_in.get(each.id) for each in names if isinstance(each.ctx, ast.Load))
        first = min((each for each in needed if each is not None), default=len(sessions) - 1)
        for later in sessions[first + 1 :]:
            sessions[first].lines += later.lines
            sessions[first].obstacle = sessions[first].obstacle or later.obstacle
        del sessions[first + 1 :]
        set_in = {key: min(index, first) for key, index in set_in.items()}
        set_in |= dict.fromkeys(_names_set(tree), first)
        session = sessions[-1]
        session.obstacle = session.obstacle or _obstacle(example, processors, drawing)
        if tree.body and "NOEXEC" not in example.flags:
            session.lines += _lines(example, tree, processors, settings)
        if "NOSHOW" in example.flags:
            found.left_out.append(f"{name}.in: NOSHOW, so students may see those calls")
    return [each for each in sessions if any(line.startswith("assert") for line in each.lines)]


def _names_set(tree: ast.Module) -> Iterator[str]:
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            yield from ((each.asname or each.name).partition(".")[0] for each in statement.names)
        elif not isinstance(statement, ast.Expr):
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            yield from (each.id for each in names if isinstance(each.ctx, ast.Store))


def _drawing_processors(text: str) -> Iterator[str]:
    """Those that only add a picture to the feedback, and so judge as the usual one does."""
    for tag, _, content in _TAG.findall(text):
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            for node in ast.parse(content).body if tag == "DEFINITION" else ():
                match node:
                    case ast.ClassDef(name, [ast.Name("OutputProcessor")], body=body):
                        methods = {each.name for each in body if isinstance(each, ast.FunctionDef)}
                        is_judging = "setStatus" in ast.unparse(node)
                        if methods <= {"__init__", "renderOutput"} and not is_judging:
                            yield name


def _obstacle(example: _Example, processors: list[str], drawing: set[str]) -> str:
    for processor in (each for each in processors if each.partition("(")[0] not in drawing):
        if not re.fullmatch(f"{_PLAIN_PROCESSOR}|{_FILE_CHECKER}", processor):
            return f"it is judged by {processor.partition('(')[0]}"
    for tag, _, content in example.tags:
        defined = set(re.findall(r"(?m)^(?:class|def) (\w+)", content))
        if tag not in ("OUTPUTPROCESSOR", "FILE") and not (defined and defined <= drawing):
            return f"it has a {tag} tag"
    return ""


def _lines(
    example: _Example, tree: ast.Module, processors: list[str], settings: Mapping[str, str]
) -> list[str]:
    checked = {found[1] for each in processors if (found := re.match(_FILE_CHECKER, each))}
    before, after = [], []
    for tag, attributes, content in example.tags:
        if tag == "FILE" and (name := _attribute(attributes, "name")) in checked:
            after.append(f"assert Path({name!r}).read_text().rstrip() == {content.rstrip()!r}")
        elif tag == "FILE" and content:
            before.append(f"Path({name!r}).write_text({content!r})")
    precisions = re.findall(r"precision=([0-9]{1,2})", " ".join(processors))
    tolerance = 10.0 ** -int(precisions[-1] if precisions else _USUAL_DECIMALS)
    channels = example.flags & {"STDOUT", "RETURN"}
    channels = channels or set(settings.get("used output channel", "return").upper().split())
    return [*before, *_assertions(example, tree, channels, tolerance), *after]


def _assertions(
    example: _Example, tree: ast.Module, channels: set[str], tolerance: float
) -> list[str]:
    code, want = ast.unparse(tree), example.want
    if want.startswith("Traceback"):
        last = next((each for each in want.split("\n")[1:] if each[:1].strip()), "")
        kind, _, message = last.partition(":")
        return raises(code, kind.rpartition(".")[2], message.strip())
    if not want:
        is_call = re.fullmatch(r"(?!print\()[\w.]+\(.*\)", code) and not tree.body[1:]
        return returns(code, None, tolerance) if is_call and "RETURN" in channels else [code]
    if not isinstance(tree.body[0], ast.Expr) or tree.body[1:] or code.startswith("print("):
        return prints([code], want)
    if "REPR" in example.flags:
        return returns(f"repr({code})", want, tolerance)
    if "RETURN" not in channels:
        return prints([code], want)
    if "STDOUT" in channels:
        printed, _, want = want.rpartition("\n")
        return prints(_returning(code, want, tolerance), printed)
    return _returning(code, want, tolerance)


def _returning(code: str, want: str, tolerance: float) -> list[str]:
    try:
        return returns(code, ast.literal_eval(want), tolerance)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return returns(f"repr({code})", want, tolerance)
