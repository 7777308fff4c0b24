"""All the edits that are worth trying on what one function, class or program is made of."""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations

from grader.diagnosis.inside.expression_edits import Scope, edits_of
from grader.diagnosis.inside.statement_edits import edits_of_block, edits_of_function, hoisted
from grader.diagnosis.inside.text import Edit, FileText

# The smaller and likelier changes first, since the first that mends it is the one that is told.
KINDS = """
    print raise returns_none result_lost f_string quotes each_compared self attribute comparison
    one_off number start missing_return ending indentation operator bounds first_time placement
    once_more copy call text condition keyword guard order name loop jump conversion value remove
    prepare missing_line extra_condition rewrite
""".split()  # noqa: SIM905
_OFTEN_REPEATED = ("comparison", "one_off", "number", "operator")
_MAX_CONSTANTS, _MAX_ALIKE = 8, 4
_UNSEEN_FIELDS = ("annotation", "returns", "decorator_list")


def all_edits(file: FileText, target: str, texts: Sequence[str]) -> list[Edit]:
    """`target` is empty for a program. `texts` are strings that the code may have misspelt."""
    constants = [node.value for node in file.parents if isinstance(node, ast.Constant)]
    numbers = list(dict.fromkeys(each for each in constants if type(each) is int))
    own_texts = [each for each in constants if type(each) is str and len(each) < 30]
    defined = [name for statement in file.tree.body for name in _names_defined(statement)]
    known = list(dict.fromkeys([*texts, *own_texts]))[: 2 * _MAX_CONSTANTS]
    scope = Scope(_variables(file.tree), (), defined, numbers[:_MAX_CONSTANTS], known)
    roots = _used_by(file.tree, target) if target else file.tree.body
    edits = [edit for root in roots for edit in _within(file, root, scope)]
    if not target:
        edits += edits_of_block(file, roots, scope)
    different = {(e.start, e.end, e.new): e for e in reversed(edits) if _changes(file, e)}
    single = list(different.values())
    return sorted([*single, *_repeated(file, single)], key=_precedence)


def _repeated(file: FileText, edits: list[Edit]) -> Iterator[Edit]:
    """A slip may be made twice on a line, for a row and a column. To mend one gains nothing."""
    alike: dict[tuple[object, ...], list[Edit]] = {}
    for edit in (each for each in edits if each.kind in _OFTEN_REPEATED):
        old = file.source[edit.start : edit.end]
        differing = (at for at, (a, b) in enumerate(zip(old, edit.new, strict=False)) if a != b)
        start = next(differing, min(len(old), len(edit.new)))
        alike.setdefault((edit.kind, edit.line, old[start:], edit.new[start:]), []).append(edit)
    for group in alike.values():
        group.sort(key=lambda edit: edit.start)
        for one, other in combinations(group, 2) if len(group) <= _MAX_ALIKE else ():
            if one.end <= other.start:
                new = one.new + file.source[one.end : other.start] + other.new
                yield Edit(one.kind, one.line, one.start, other.end, new)


def _precedence(edit: Edit) -> tuple[int, bool, int]:
    # To add a `- 1` may only make up for a wrong number elsewhere.
    is_added = edit.kind == "one_off" and len(edit.new) > edit.end - edit.start
    return KINDS.index("number" if is_added else edit.kind), is_added, edit.start


def _changes(file: FileText, edit: Edit) -> bool:
    return file.source[edit.start : edit.end].strip(b" ") != edit.new.strip(b" ") or (
        edit.kind == "indentation"
    )


def _names_defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    return _variables(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else []


def _variables(holder: ast.AST) -> list[str]:
    """Those that it sets, without those of the functions inside it."""
    found = []
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.append(node.id)
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            found += _variables(node)
    return list(dict.fromkeys(found))


def _used_by(tree: ast.Module, target: str) -> list[ast.stmt]:
    """The last definition of each name that the target needs."""
    last = {name: statement for statement in tree.body for name in _names_defined(statement)}
    needed, pending = {target: None}, [target]
    while pending:
        for node in ast.walk(last[name]) if (name := pending.pop()) in last else ():
            if isinstance(node, ast.Name) and node.id in last and node.id not in needed:
                needed[node.id] = None
                pending.append(node.id)
    return list(dict.fromkeys(last[name] for name in needed if name in last))


def _is_well_placed(file: FileText, node: ast.expr) -> bool:
    """Inside an f-string, Python 3.11 only guesses at positions."""
    try:
        return ast.dump(ast.parse(file.of(node), mode="eval").body) == ast.dump(node)
    except (SyntaxError, ValueError, IndexError):
        return False


def _within(file: FileText, node: ast.AST, scope: Scope) -> Iterator[Edit]:
    if isinstance(node, ast.pattern):
        return
    if isinstance(node, ast.JoinedStr):
        for field_ in (each for each in node.values if isinstance(each, ast.FormattedValue)):
            if _is_well_placed(file, field_.value):
                yield from _within(file, field_.value, scope)
        return
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.FunctionDef):
        parameters = [each.arg for each in node.args.args]
        names = list(dict.fromkeys([*parameters, *_variables(node)]))
        scope = scope._replace(names=names, parameters=parameters)
        yield from edits_of_function(file, node, scope)
    elif isinstance(node, ast.For | ast.While):
        yield from hoisted(file, node)
    elif isinstance(node, ast.expr):
        yield from edits_of(file, node, scope)
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        if children and isinstance(children[0], ast.stmt):
            yield from edits_of_block(file, children, scope)
        for child in children:
            if isinstance(child, ast.AST) and field not in _UNSEEN_FIELDS:
                yield from _within(file, child, scope)
