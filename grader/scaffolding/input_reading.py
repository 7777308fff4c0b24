"""Finds the shape of the input in the code that reads it. It gives up on what is not plain."""

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from grader.scaffolding.generators import LowerBounds
from grader.scaffolding.likeness import Clues, Draw, number_like
from grader.scaffolding.shapes import Asking, Field, LineShape, Shape, fixed_line
from grader.scaffolding.solution import Solution, last_name, names_in
from grader.scaffolding.texts import text_like

_READ = r"(?:input|(?:sys\.)?stdin\.readline)\(\)"
_TIDYING = r"\.(?:r?strip|lower|upper)\((?:'\\n')?\)"
_SPLIT = r"LINE\.split\((?:'(.)')?\)"
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)
_MOST_FIXED = 12


class _UnclearError(Exception):
    pass


def reads_input(nodes: Iterable[ast.AST]) -> bool:
    for node in nodes:
        match node:
            case (
                ast.Call(ast.Name("input"))
                | ast.Name("stdin")
                | ast.Attribute(attr="stdin")
                | ast.Call(ast.Name("open"), [ast.Constant(0), *_])
            ):
                return True
    return False


def reads_in_a_loop(solution: Solution, nodes: list[ast.AST]) -> bool:
    """Or all at once: either way, the number of lines may vary."""
    loops = (node for node in nodes if isinstance(node, _LOOPS))
    bodies = (
        [loop.elt]
        if isinstance(loop, ast.ListComp | ast.GeneratorExp)
        else getattr(loop, "body", [])
        for loop in loops
    )
    tests = [node.test for node in nodes if isinstance(node, ast.While)]
    code = "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.stmt))
    is_read_whole = re.search(r"stdin(?!\.readline\b)|open\(0", code)
    return bool(is_read_whole) or any(reads_input(solution.nodes(*b)) for b in [*bodies, tests])


def shape_from_code(
    solution: Solution,
    statements: Sequence[ast.stmt],
    floor: LowerBounds,
    clues: Clues | None = None,
) -> Shape | None:
    reader = _ShapeFinder(solution, clues or Clues(solution.nodes(*statements)), floor)
    try:
        reader.take(statements)
    except (_UnclearError, RecursionError):
        return None
    return reader.shape


def start_from_code(
    solution: Solution, statements: Sequence[ast.stmt], floor: LowerBounds
) -> Shape:
    """The shape as far as the code is plain."""
    reader = _ShapeFinder(solution, Clues(solution.nodes(*statements)), floor)
    with contextlib.suppress(_UnclearError, RecursionError):
        reader.take(statements)
    return reader.shape


def line_from_code(nodes: list[ast.AST], variable: str, floor: LowerBounds) -> LineShape | None:
    """Of a line that is held in this variable."""
    try:
        return _Lines(Clues(nodes), floor.number).of("LINE", [variable])
    except _UnclearError:
        return None


def provides_for_no_lines(nodes: Sequence[ast.AST]) -> bool:
    """Whether, outside its loops, it tests a list that it fills or a count that it keeps for 0."""
    loops = [node for node in nodes if isinstance(node, ast.For | ast.While)]
    looped = "\n".join(ast.unparse(each) for loop in loops for each in loop.body)
    growing = re.findall(r"(?m)^(\w+)(?:\.append\(| \+= 1$| = \1 \+ 1$)", looped)
    inside = {node for loop in loops for node in ast.walk(loop)}
    tests = [ast.unparse(n.test) for n in nodes if isinstance(n, ast.If) and n not in inside]
    forms = (rf"(not )?{name}|({name}|len\({name}\)) (==|!=|>) (0|\[\])" for name in growing)
    return any(re.fullmatch(form, test) for form in forms for test in tests)


def sentinel(nodes: Iterable[ast.AST]) -> str | None:
    """The line that ends a loop, if the loop's own test or a `break` shows one."""
    for node in nodes:
        if isinstance(node, ast.While):
            found = re.fullmatch(r".+ (!=|>=|>) (-?\d+|'\w*')", ast.unparse(node.test))
            if found and (found[1] == "!=" or found[2] == "0"):
                return "-1" if found[1] == ">=" else found[2].strip("'")
            if isinstance(node.test, ast.Name | ast.NamedExpr):
                return ""
        if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Break):
            found = re.fullmatch(r"[\w.()]+ (==|<=|<) (-?\d+|'\w*')", ast.unparse(node.test))
            if found and (found[1] == "==" or found[2] == "0"):
                return "-1" if found[1] == "<" else found[2].strip("'")
            if re.fullmatch(r"not \w+", ast.unparse(node.test)):
                return ""
    return None


def floor_before(end: str | None, floor: int) -> int:
    """Numbers that come before a closing 0 or -1 are greater than it."""
    return max(floor, int(end) + 1) if end in ("0", "-1") else floor


class _Lines:
    """From an expression in which `LINE` stands for what was read, to the line that it expects."""

    def __init__(self, clues: Clues, floor: int, end: str | None = None) -> None:
        self._clues, self._floor = replace(clues, end=end), floor_before(end, floor)
        self._nodes = clues.nodes

    def of(self, code: str, names: list[str]) -> LineShape:
        """`names` are the variables that get its value."""
        code = re.sub(_TIDYING, "", code)
        if split := re.search(_SPLIT, code):
            converted = re.search(r"map\((int|float), LINE|\b(int|float)\(\w+\)", code)
            kind = converted[1] or converted[2] if converted else ""
            if names[1:]:
                return LineShape([self._field(kind, name) for name in names], split[1] or " ")
            if names and not kind and any(self._uses(names[0], r"NAME\[\d")):
                raise _UnclearError
            if not kind and {"int", "float"} & names_in(self._nodes) and not split[1]:
                raise _UnclearError
            return LineShape([Field(self._draw(kind, ""))], split[1] or " ", is_list=True)
        name = names[0] if len(names) == 1 else ""
        if converted := re.search(r"\b(int|float)\(LINE\)", code):
            return LineShape([self._field(converted[1], name)])
        if re.search(r"LINE(\[|\.r?partition)|eval\(|map\(|int\(LINE", code):
            raise _UnclearError
        for node in self._nodes if code == "LINE" and name else ():
            if isinstance(node, ast.Assign):
                later = re.sub(rf"\b{name}\b", "LINE", ast.unparse(node.value))
                if re.search(_SPLIT, re.sub(_TIDYING, "", later)):
                    return self.of(later, _targets(node.targets[0]))
        return LineShape([self._field("", name)])

    def _field(self, kind: str, name: str) -> Field:
        return Field(self._draw(kind, name), asking=Asking((name,)))

    def _uses(self, name: str, pattern: str) -> Iterable[re.Match[str]]:
        codes = (ast.unparse(n) for n in self._nodes if isinstance(n, ast.Call | ast.Subscript))
        pattern = pattern.replace("NAME", re.escape(name))
        return filter(None, (re.match(pattern, re.sub(_TIDYING, "", code)) for code in codes))

    def _draw(self, kind: str, name: str) -> Draw:
        for use in self._uses(name, r"(int|float)\(NAME\)$") if name and not kind else ():
            kind = use[1]
        if kind:
            return number_like([], self._clues, self._floor, name, kind == "float")
        if name and any(
            self._uses(name, r"(int|float|map|eval|Fraction)\(.*\bNAME\b|NAME\.split\('")
        ):
            raise _UnclearError
        return text_like([], self._clues, name)


class _ShapeFinder:
    def __init__(self, solution: Solution, clues: Clues, floor: LowerBounds) -> None:
        self.shape = Shape()
        self._solution, self._clues, self._floor = solution, clues, floor
        self._nodes = clues.nodes
        self._lines = self.shape.head
        self._fields: dict[str, Field] = {}  # by the variable that holds each
        self._end: str | None = None
        self._asking = Asking()  # what the code around the present read says of it

    @contextlib.contextmanager
    def _asked(self, variables: Iterable[str], prompt: str = "") -> Iterator[None]:
        outer = self._asking
        self._asking = Asking((*outer.variables, *variables), f"{outer.prompt} {prompt}".strip())
        try:
            yield
        finally:
            self._asking = outer

    def _reads(self, node: ast.AST) -> bool:
        own = list(ast.walk(node))
        called = (
            self._solution.defined.get(last_name(n.func)) for n in own if isinstance(n, ast.Call)
        )
        functions = [each for each in called if isinstance(each, ast.FunctionDef | ast.ClassDef)]
        return reads_input(own) or reads_input(self._solution.nodes(*functions))

    def take(self, statements: Sequence[ast.stmt]) -> None:
        for before, statement in zip([None, *statements], statements, strict=False):
            if self._reads(statement):
                is_simple = isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr)
                with self._asked([], _question(before) if is_simple else ""):
                    self._statement(statement)

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.FunctionDef() | ast.ClassDef() | ast.Assign([ast.Name("input")]):
                pass
            case ast.If(ast.Compare(ast.Name("__name__")), body):
                self.take(body)
            case ast.Try(body, handlers) if not any(map(self._reads, handlers)):
                self.take([*body, *statement.orelse])
            case ast.If(test, body, others) if not any(map(self._reads, [*body, *others])):
                self._expression(test, [])
            case ast.For(ast.Name(name), items) if last_name(items) == "stdin":
                self._repeat(None)
                self._read("LINE", [name])
                self._lines = self.shape.tail
            case ast.For(_, items, body):
                self._counted(items, body)
            case ast.While():
                self._until(statement)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, value in zip(targets, values, strict=False):
                    self._expression(value, _targets(target))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._expression(value, _targets(target))
            case ast.Expr(value) | ast.AugAssign(value=value) | ast.Return(ast.expr() as value):
                self._expression(value, [])
            case _:
                raise _UnclearError

    def _expression(self, value: ast.expr, names: list[str]) -> None:
        if not self._reads(value):
            return
        match value:
            case ast.Call(ast.Name(name), given) if isinstance(
                function := self._solution.defined.get(name), ast.FunctionDef
            ):
                for place, each in enumerate(given):
                    with self._asked(own.arg for own in function.args.args[place : place + 1]):
                        self._expression(each, [])
                texts = " ".join(_text(each) for each in given if not self._reads(each))
                with self._asked(names if len(names) == 1 else [], texts):
                    self.take(function.body)
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]) if self._reads(item):
                self._counted(loop.iter, [ast.Expr(item)], names if len(names) == 1 else [])
            case ast.NamedExpr(ast.Name(name), inner):
                self._expression(inner, [name])
            case _:
                code = _with_reads_marked(value)
                nested = (ast.IfExp, ast.BoolOp)
                is_simple = not re.search(r"LINE.* for |:=", code)
                if code.count("LINE") == 1 and is_simple:
                    with self._asked(_receivers(value), _prompt(value)):
                        self._read(code, names)
                elif isinstance(value, nested) or not (parts := self._parts(value)):
                    raise _UnclearError
                else:
                    for part in parts:
                        self._expression(part, [])

    def _parts(self, value: ast.AST) -> list[ast.expr]:
        if last_name(value) == "stdin":
            raise _UnclearError
        children = ast.iter_child_nodes(value)
        return [each for each in children if isinstance(each, ast.expr) and self._reads(each)]

    def _read(self, code: str, names: list[str]) -> None:
        line = _Lines(self._clues, self._floor.number, self._end).of(code, names)
        if line.is_list and (counter := self._spare_count()):
            line.length = self.shape.as_count(counter)
        for each in line.fields:
            own = names if line.is_list else each.asking.variables
            each.asking = Asking((*own, *self._asking.variables), self._asking.prompt)
        self._lines.append(line)
        if self._lines is self.shape.head and not line.is_list:
            self._fields |= dict(zip(names or [""], line.fields, strict=False))

    def _spare_count(self) -> Field | None:
        """A number that was read earlier, and is either never used or only as a range."""
        read = {
            n.id for n in self._nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)
        }
        ranges = [
            n for n in self._nodes if isinstance(n, ast.Call) and last_name(n.func) == "range"
        ]
        counting = names_in(node for each in ranges for node in ast.walk(each)) | {"n", "count"}
        spare = (f for name, f in self._fields.items() if name not in read or name in counting)
        return next((each for each in spare if not each.count), None)

    def _repeat(self, times: Field | None) -> None:
        if self._lines is not self.shape.head:
            raise _UnclearError
        self.shape.times = times and self.shape.as_count(times)
        self._lines = self.shape.repeated

    def _counted(self, items: ast.expr, body: list[ast.stmt], names: Sequence[str] = ()) -> None:
        """`names` are those of a list that gets what the body reads."""
        if not any(map(self._reads, body)):
            self._expression(items, [])
            return
        code = re.sub(r"^range\(1, (.*) \+ 1\)$", r"range(\1)", _with_reads_marked(items))
        if not (found := re.fullmatch(r"range\((\w+|int\(LINE\))\)", code)):
            raise _UnclearError
        if found[1].isdigit() and int(found[1]) <= _MOST_FIXED:
            with self._asked(names):
                self.take(body * int(found[1]))
            return
        if "LINE" in found[1]:
            with self._asked([], _prompt(items)):
                self._read(found[1], [found[1]])
        if found[1] not in self._fields:
            raise _UnclearError
        self._repeat(self._fields[found[1]])
        with self._asked(names):
            self.take(body)
        self._lines = self.shape.tail

    def _until(self, loop: ast.While) -> None:
        self._end = sentinel(ast.walk(loop))
        if self._end is None and "EOFError" not in names_in(self._nodes):
            raise _UnclearError
        # What the test looks at first was read just before the loop.
        if self._fields.keys() & names_in(ast.walk(loop.test)) and not self._reads(loop.test):
            self.shape.head.pop()
            if sum(map(self._reads, loop.body)) > 1:
                raise _UnclearError
        self._repeat(None)
        self._expression(loop.test, [])
        self.take(loop.body)
        self._lines = self.shape.tail
        if self._end is not None:
            self._lines.append(fixed_line(self._end))
        self._end = None


def _with_reads_marked(value: ast.expr) -> str:
    code = ast.unparse(value)
    for node in ast.walk(value):
        if isinstance(node, ast.Call) and last_name(node.func) == "input":
            code = code.replace(ast.unparse(node), "input()")
    return re.sub(_READ, "LINE", code)


def _text(node: ast.AST) -> str:
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return " ".join(each for each in constants if isinstance(each, str))


def _prompt(value: ast.expr) -> str:
    calls = (each for each in ast.walk(value) if isinstance(each, ast.Call))
    return " ".join(_text(each) for each in calls if last_name(each.func) == "input")


def _question(statement: ast.stmt | None) -> str:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return _text(statement)
    return ""


def _receivers(value: ast.expr) -> list[str]:
    match value:
        case ast.Call(ast.Attribute(ast.Name(items), "append")):
            return [items]
    return []


def _targets(target: ast.expr) -> list[str]:
    return [ast.unparse(each) for each in getattr(target, "elts", [target])]
