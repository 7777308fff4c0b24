"""Where a solution chooses among items that tie, and the same solution choosing otherwise.

Both are right unless the statement gives a rule, so a case on which they differ asks too much.
"""

import ast
import re
from collections.abc import Iterable

# Under a name that no solution has. `max` and `min` themselves give the first of those that tie.
_ANOTHER_BEST = """
def _another_best_(pick, *items, key, **others):
    items = list(items[0] if len(items) == 1 else items)
    best = pick(items, key=key, **others)
    if key is None:
        return best
    return next((item for item in items if item != best and key(item) == key(best)), best)

def _other_way_(value, places):
    if isinstance(value, float) and abs(abs(value) * 10**places % 1 - 0.5) < 1e-7:
        return value + (0.1 if round(value, places) < value else -0.1) / 10**places
    return value
"""
_SECOND_TURNED = """__import__("functools").cmp_to_key(
    lambda a, b: (a > b) - (a < b) if a[0] != b[0] else (a < b) - (a > b)
)"""
_TURNED: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_STRICT: dict[type, type] = {ast.LtE: ast.Lt, ast.GtE: ast.Gt}


def lines_with_ties(nodes: Iterable[ast.AST]) -> list[int]:
    nodes = list(nodes)
    choices = (node for node in nodes if isinstance(node, ast.expr) and _otherwise(node))
    found: list[ast.expr | ast.stmt] = [*choices, *_tests_for_the_best(nodes), *_searches(nodes)]
    return sorted({each.lineno for each in [*found, *_choices_of_pairs(nodes)]})


def lines_with_halves(nodes: Iterable[ast.AST]) -> list[int]:
    """Where 6.325 is rounded, its last bit decides, and that depends on the order of computing."""
    return sorted({n.lineno for n in nodes if isinstance(n, ast.expr) and _places_kept(n)})


def _places_kept(node: ast.AST) -> int:
    match node:
        case ast.Call(ast.Name("round"), [_, ast.Constant(int(places))]) if 0 < places < 7:
            return places
        case ast.FormattedValue(format_spec=ast.JoinedStr([ast.Constant(str(form))])):
            return int(found[1]) if (found := re.search(r"\.([1-6])f$", form)) else 0
    return 0


def _round_halves_otherwise(nodes: list[ast.AST]) -> None:
    for node in nodes:
        if places := _places_kept(node):
            if isinstance(node, ast.Call):
                node.args[0] = _other_way(node.args[0], places)
            elif isinstance(node, ast.FormattedValue):
                node.value = _other_way(node.value, places)


def _other_way(value: ast.expr, places: int) -> ast.expr:
    return ast.Call(ast.Name("_other_way_"), [value, ast.Constant(places)], [])


def with_other_choices(source: str) -> str:
    tree = ast.parse(source)
    tests = _tests_for_the_best(ast.walk(tree))
    runners_up = _RunnerUp()
    runners_up.visit(tree)
    _replace_signs([each for each in tests if each not in runners_up.tests], _TURNED)
    nodes = list(ast.walk(tree))
    for loop in _searches(nodes):
        loop.iter = _parsed(_backwards(loop.iter))
    for call in _choices_of_pairs(nodes):
        call.keywords.append(ast.keyword("key", _parsed(_SECOND_TURNED)))
    _round_halves_otherwise(nodes)
    _Turner().visit(tree)
    futures = (
        n for n, each in enumerate(tree.body, 1) if getattr(each, "module", "") == "__future__"
    )
    start = max(futures, default=0)
    tree.body[start:start] = ast.parse(_ANOTHER_BEST).body
    return ast.unparse(tree)


def differ_only_in_ties(source: str, other: str) -> bool:
    """As `>` and `>=` do in a loop that keeps the best."""
    return ast.dump(_with_tests(source, _STRICT)) == ast.dump(_with_tests(other, _STRICT))


def _with_tests(source: str, replacements: dict[type, type]) -> ast.Module:
    tree = ast.parse(source)
    _replace_signs(_tests_for_the_best(ast.walk(tree)), replacements)
    return tree


def _replace_signs(tests: Iterable[ast.Compare], replacements: dict[type, type]) -> None:
    for test in tests:
        test.ops = [replacements.get(type(sign), type(sign))() for sign in test.ops]


class _RunnerUp(ast.NodeTransformer):
    """Makes a loop that keeps the first best item keep the first other one that ties with it.

    The last of those that tie would not do: in "a b a", it is the same as the first.
    """

    def __init__(self) -> None:
        self.tests: list[ast.Compare] = []  # those that it has dealt with

    def visit_For(self, loop: ast.For) -> list[ast.stmt]:
        self.generic_visit(loop)
        match loop.body:
            case [
                ast.If(
                    ast.Compare(left, [ast.Lt() | ast.Gt() as sign], [right]) as test,
                    [ast.Assign([ast.Name(best)], ast.Name(item))],
                ) as branch
            ] if _keeping_the_best(branch) and item == ast.unparse(loop.target):
                self.tests.append(test)
                tied, beats = f"_tied_{loop.lineno}_", ast.unparse(test)
                ties = ast.unparse(ast.Compare(left, [_TURNED[type(sign)]()], [right]))
                is_other = f"not {tied} and {ties} and repr({item}) != repr({best})"
                branch.test = _parsed(f"{beats} or {is_other}")
                branch.body[:0] = ast.parse(f"{tied} = not {beats}").body
                return [*ast.parse(f"{tied} = False").body, loop]
        return [loop]


class _Turner(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        code = _otherwise(node)
        return _parsed(code) if code else node


def _otherwise(node: ast.AST) -> str:
    """Code for the same choice with its ties broken the other way. Empty for anything else."""
    match node:
        case ast.Call(ast.Name("max" | "min" as pick), given, keywords) if _has_key(node):
            return f"_another_best_({pick}, {_listed(*given, *keywords)})"
        case ast.Call(ast.Name("sorted"), [items], keywords) if _has_key(node):
            return f"sorted({_backwards(items)}, {_listed(*keywords)})"
        case ast.Call(ast.Attribute(items, "sort")) if _has_key(node):
            return f"({ast.unparse(items)}).reverse() or {ast.unparse(node)}"
        case ast.Call(ast.Attribute(counts, "most_common"), given, keywords):
            pairs = f"[*({ast.unparse(counts)}).items()][::-1]"
            counter = f"__import__('collections').Counter(dict({pairs}))"
            return f"{counter}.most_common({_listed(*given, *keywords)})"
        case ast.Call(ast.Attribute(items, "index"), [ast.Call(ast.Name("max" | "min")) as best]):
            last = f"{_backwards(items)}.index({ast.unparse(best)})"
            return f"len({ast.unparse(items)}) - 1 - {last}"
        case ast.DictComp(
            ast.Name(key), kept, [ast.comprehension(ast.Tuple([_, ast.Name(value)])) as loop]
        ) if key == value and ast.unparse(loop.iter).endswith(".items()"):
            # Of the keys with one value, it keeps the last.
            source = _parsed(_backwards(loop.iter))
            turned = ast.comprehension(loop.target, source, loop.ifs, 0)
            return ast.unparse(ast.DictComp(ast.Name(key), kept, [turned]))
    return ""


def _has_key(call: ast.Call) -> bool:
    """Items that are compared whole tie only if they are equal. A tuple gives a rule for ties."""
    keys = [each.value for each in call.keywords if each.arg == "key"]
    return any(not isinstance(getattr(key, "body", None), ast.Tuple) for key in keys)


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def _listed(*arguments: ast.AST) -> str:
    return ", ".join(map(ast.unparse, arguments))


def _backwards(items: ast.expr) -> str:
    return f"[*({ast.unparse(items)})][::-1]"


def _choices_of_pairs(nodes: list[ast.AST]) -> list[ast.Call]:
    """As `max((score, name) for …)`, which lets the name decide though nobody said so."""

    def makes_pairs(node: ast.AST) -> bool:
        is_zip = isinstance(node, ast.Call) and ast.unparse(node.func) == "zip"
        return is_zip or isinstance(getattr(node, "elt", None), ast.Tuple)

    lists = set()
    for node in nodes:
        match node:
            case ast.Assign([target], value) if makes_pairs(value):
                lists.add(ast.unparse(target))
            case ast.Call(ast.Attribute(target, "append"), [ast.Tuple()]):
                lists.add(ast.unparse(target))
    found = []
    for node in nodes:
        match node:
            case ast.Call(ast.Name("max" | "min" | "sorted"), [items], keywords) | ast.Call(
                ast.Attribute(items, "sort"), [], keywords
            ) if all(each.arg != "key" for each in keywords):
                found += [node] if makes_pairs(items) or ast.unparse(items) in lists else []
    return found


def _searches(nodes: list[ast.AST]) -> list[ast.For]:
    """Loops that take one of the items that equal a maximum or a minimum."""
    extremes = set()
    for node in nodes:
        match node:
            case ast.Assign([target], ast.Call(ast.Name("max" | "min"))):
                extremes.add(ast.unparse(target))
    found = []
    for node in nodes:
        match node:
            case ast.For(body=[ast.If(ast.Compare(left, [ast.Eq()], [right]), body, [])]):
                sides = [ast.unparse(left), ast.unparse(right)]
                is_extreme = any(s in extremes or s.startswith(("max(", "min(")) for s in sides)
                takes_one = isinstance(body[-1], ast.Assign | ast.Return | ast.Break)
                found += [node] if is_extreme and takes_one else []
    return found


def _tests_for_the_best(nodes: Iterable[ast.AST]) -> list[ast.Compare]:
    loops = (node for node in nodes if isinstance(node, ast.For | ast.While))
    branches = (node for loop in loops for node in ast.walk(loop) if isinstance(node, ast.If))
    return [test for branch in dict.fromkeys(branches) for test in _keeping_the_best(branch)]


def _keeping_the_best(branch: ast.If) -> list[ast.Compare]:
    """As in `if len(word) > len(best): best = word`, where more is kept than is compared."""
    assignments = [each for each in branch.body if isinstance(each, ast.Assign)]
    targets = [node for each in assignments for node in ast.walk(each.targets[0])]
    if any(isinstance(node, ast.Subscript) for node in targets):  # a swap, as in sorting
        return []
    tests = [
        node
        for node in ast.walk(branch.test)
        if isinstance(node, ast.Compare)
        and any(type(sign) in _TURNED for sign in node.ops)
        and _names(targets) & _names(ast.walk(node))
    ]
    sides = {ast.unparse(side) for each in tests for side in (each.left, *each.comparators)}
    values = (value for each in assignments for value in getattr(each.value, "elts", [each.value]))
    kept = (
        value for value in values if isinstance(value, ast.Name | ast.Subscript | ast.Attribute)
    )
    return tests if any(ast.unparse(value) not in sides for value in kept) else []


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name)}
