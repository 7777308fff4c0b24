"""The files that a piece of the solution opens, and contents for those that it reads."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.exercises.exercise import MAX_BYTES, is_part
from grader.exercises.literals import quoted
from grader.sandbox.scripts import lines_of
from grader.scaffolding.generators import LowerBounds
from grader.scaffolding.input_reading import line_from_code, reads_input
from grader.scaffolding.input_samples import Sampler
from grader.scaffolding.likeness import Clues
from grader.scaffolding.parts import GAP
from grader.scaffolding.shapes import Field, LineShape, Shape, fixed_line
from grader.scaffolding.solution import Example, Solution, last_name, names_in
from grader.scaffolding.texts import among, text_like
from grader.scaffolding.ties import key_test
from grader.text import read_text

_PATH_METHODS = {"read_text": "r", "read_bytes": "r", "write_text": "w", "write_bytes": "w"}
_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".dat", ".log")
_PARSERS = {"csv", "json", "int", "float", "partition", "DictReader", "pickle"}
_MOST_SAMPLE_LINES, _MOST_COPIED_ROWS = 200, 20
_PLAIN_NAME = r"\w[\w .-]*(/\w[\w .-]*)*"


@dataclass
class Opened:
    names: dict[str, str] = field(default_factory=dict)  # code for a name, by where it comes from
    contents: dict[str, str] = field(default_factory=dict)  # code for a content, by name
    lines: list[str] = field(default_factory=list)  # code that must come first
    data: dict[str, bytes] = field(default_factory=dict)
    guesses: list[str] = field(default_factory=list)
    gaps: dict[str, str] = field(default_factory=dict)
    writes: bool = False

    @property
    def files(self) -> str:
        """The code for `files=`, or nothing."""
        pairs = ", ".join(f"{quoted(name)}: {code}" for name, code in self.contents.items())
        return pairs and f"{{{pairs}}}"


def opened_by(
    solution: Solution,
    root: ast.FunctionDef | ast.Module,
    examples: list[Example],
    floor: LowerBounds,
) -> Opened:
    nodes, opened = solution.nodes(root), Opened()
    for source, modes in _sources(solution, root).items():
        is_read = any("w" not in mode and "x" not in mode for mode in modes)
        opened.writes |= any(mode.strip("rbt") for mode in modes)
        if source.startswith("'"):
            name = source.strip("'")
            shown = [name]
        else:
            shown = [each[source] for each in examples if isinstance(each.get(source), str)]
            stem = "input" if is_read else "output"
            taken = sum(stem in code for code in opened.names.values())
            name = f"{stem}{taken + 1 if taken else ''}.txt"
            opened.names[source] = quoted(name)
        if is_read and re.fullmatch(_PLAIN_NAME, name):
            opened.data |= (found := _beside(solution, shown))
            if not found and source in opened.names:
                found = _beside(solution, _data_files(solution))
            _add_content(opened, name, _samples(solution, found), nodes, floor)
    return opened


def _sources(solution: Solution, root: ast.AST, depth: int = 3) -> dict[str, list[str]]:
    """Where each name comes from, as code, with the modes in which it is opened."""
    found: dict[str, list[str]] = {}
    is_module = isinstance(root, ast.Module)
    statements = getattr(root, "body", [])
    own = [n for s in statements if not (is_module and hasattr(s, "name")) for n in ast.walk(s)]
    for node in own:
        for source, modes in _opening(solution, node, depth):
            if code := _origin(solution, source, own):
                found.setdefault(code, []).extend(modes)
    return found


def _opening(solution: Solution, node: ast.AST, depth: int) -> list[tuple[ast.expr, list[str]]]:
    match node:
        case ast.Call(ast.Name("open"), [source, *rest]) | ast.Call(
            ast.Attribute(source, "open"), rest
        ):
            modes = [*rest[:1], *(each.value for each in node.keywords if each.arg == "mode")]
            return [(source, [ast.unparse(modes[0]).strip("'") if modes else "r"])]
        case ast.Call(ast.Attribute(source, method)) if method in _PATH_METHODS:
            return [(source, [_PATH_METHODS[method]])]
        case ast.Call(ast.Name(name), given) if depth:
            if isinstance(helper := solution.defined.get(name), ast.FunctionDef):
                passed = dict(zip((each.arg for each in helper.args.args), given, strict=False))
                inner = _sources(solution, helper, depth - 1).items()
                return [
                    (passed.get(code) or ast.parse(code, mode="eval").body, m) for code, m in inner
                ]
    return []


def _origin(solution: Solution, source: ast.expr, nodes: list[ast.AST]) -> str:
    """A name in quotes, a variable, or an item of `sys.argv`."""
    match source:
        case ast.Call(function, [inner]) if last_name(function) in ("Path", "str"):
            return _origin(solution, inner, nodes)
        case ast.Constant(str(name)):
            return f"'{name.removeprefix('./')}'"
        case ast.Subscript(items, ast.Constant(int(number))) if last_name(items) == "argv":
            return f"argv[{number}]"
        case ast.Name(name):
            for node in [*nodes, solution.defined.get(name)]:
                match node:
                    case ast.Assign([ast.Name(target)], value) if target == name:
                        rest = [each for each in nodes if each is not node]
                        if name not in names_in(ast.walk(value)):
                            return _origin(solution, value, rest) or name
            return name
    return ""


def _data_files(solution: Solution) -> list[str]:
    """The one that has the solution's own name, or else the only one."""
    if not solution.path:
        return []
    paths = [each for each in solution.path.parent.iterdir() if each.suffix in _SUFFIXES]
    paths = [each for each in paths if each.stem == solution.path.stem] or paths
    return [paths[0].name] if len(paths) == 1 else []


def _beside(solution: Solution, names: list[str]) -> dict[str, bytes]:
    found = {}
    for name in names if solution.path else ():
        assert solution.path
        is_plain = re.fullmatch(_PLAIN_NAME, name) and not is_part(PurePosixPath(name).name)
        path = solution.path.parent / name
        if is_plain and path.is_file() and path.stat().st_size < MAX_BYTES // 2:
            found[name] = path.read_bytes()
    return found


def _samples(solution: Solution, found: dict[str, bytes]) -> dict[str, str | None]:
    """None for one that is not text. Where nothing is typed, sample inputs stand for files."""
    given = {} if reads_input(ast.walk(solution.tree)) else solution.samples
    return {**{name: read_text(content) for name, content in found.items()}, **given}


def _add_content(
    opened: Opened,
    name: str,
    samples: dict[str, str | None],
    nodes: list[ast.AST],
    floor: LowerBounds,
) -> None:
    variable = f"rows{len(opened.contents) + 1}" if opened.contents else "rows"
    texts = [text for text in samples.values() if text and text.strip()]
    is_structured = "json" in names_in(nodes) or (samples and not texts)
    if is_structured and name in opened.data:
        opened.guesses.append(f"{name} is the same in every case")
        return
    if is_structured and texts:
        opened.contents[name] = f"rng.choice({quoted(texts)})"
        opened.guesses.append(f"{name} is one of the samples: add more to cases.py")
        return
    shape = _like(texts, nodes, floor) if texts else _from_code(nodes, floor)
    opened.contents[name] = f'"".join(f"{{row}}\\n" for row in {variable})'
    if not shape:
        opened.lines.append(f"{variable} = {GAP}")
        opened.gaps[variable] = (
            f"a list of the lines of {name}. Or start again, with a sample of that file beside "
            "your solution or after --input."
        )
        return
    shape.key_by_first_field(map(lines_of, texts), key_test(nodes))
    opened.lines += shape.code(variable)
    origin = f", like {', '.join(samples)}," if texts else ""
    opened.guesses.append(f"{name}{origin} holds {shape.words}")
    if texts:
        opened.guesses.append(
            f"each case brings a new {name}: only a `>>>` example uses your sample"
        )


def _like(texts: list[str], nodes: list[ast.AST], floor: LowerBounds) -> Shape:
    samples = [lines_of(text)[:_MOST_SAMPLE_LINES] for text in texts]
    first, *rest = samples[0]
    code = "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.stmt))
    skips_one = re.search(r"DictReader|\bnext\(|\[1:\]|\.readline\(", code)
    lacks_numbers = not re.search(r"\d", first) and all(re.search(r"\d", each) for each in rest)
    has_header = bool(rest) and not first.isdigit() and bool(skips_one or lacks_numbers)
    sampler = Sampler(Clues(nodes), floor.number)
    if first.isdigit() and skips_one and (counted := sampler.shape(samples, may_repeat=True)):
        return counted
    rows = [row for sample in samples for row in sample[1 if has_header else 0 :]]
    filled = [row for row in rows if row.strip()] or [first]
    if "csv" in names_in(nodes) and any('"' in row for row in filled):
        # Between quotes, a comma separates nothing.
        words = "a row of the sample, as it has quotes: add more rows to cases.py"
        line = LineShape([Field(among(filled[:_MOST_COPIED_ROWS])._replace(words=words))])
    else:
        line = sampler.line(filled)
    line.others += [fixed_line("")] if "" in rows else []
    return Shape([fixed_line(first)] if has_header else [], [line])


def _from_code(nodes: list[ast.AST], floor: LowerBounds) -> Shape | None:
    called = names_in(nodes)
    cuts = any(isinstance(n, ast.Call) and last_name(n.func) == "split" and n.args for n in nodes)
    if not (_PARSERS & called or cuts):
        return Shape(
            repeated=[LineShape([Field(text_like(["the cat", "a", "dog"], Clues(nodes)))])]
        )
    if {"csv", "json", "next", "readline"} & called:
        return None
    loops = (n.target for n in nodes if isinstance(n, ast.For | ast.comprehension))
    variable = next((each.id for each in loops if isinstance(each, ast.Name)), "")
    line = line_from_code(nodes, variable, floor) if variable else None
    return Shape(repeated=[line]) if line else None
