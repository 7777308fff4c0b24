"""Lists what a program can call: run this with a release's own Python.

Each line is a public name, with its arguments if it has any. Code in a folder named `inside` is
left out, because it runs only in the sandbox.
"""

import ast
import importlib
import inspect
import pkgutil

import grader


def modules():
    names = [each.name for each in pkgutil.walk_packages(grader.__path__, "grader.")]
    return [importlib.import_module(name) for name in names if ".inside" not in name]


def defined_in(body):
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name, node
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield name, node


def arguments_of(thing):
    """`name` is needed, `name=` has a default, `*name` is by name only, and `**` is any."""
    if not (inspect.isfunction(thing) or inspect.ismethod(thing) or inspect.isclass(thing)):
        return []
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:
        return []
    found = []
    for each in parameters:
        if each.kind is each.VAR_KEYWORD:
            found.append("**")
        elif each.kind is not each.VAR_POSITIONAL:
            by_name = "*" if each.kind is each.KEYWORD_ONLY else ""
            default = "" if each.default is each.empty else "="
            found.append(by_name + each.name + default)
    return found


def lines():
    for module in modules():
        for name, node in defined_in(ast.parse(inspect.getsource(module)).body):
            if name.startswith("_"):
                continue
            thing = getattr(module, name)
            yield " ".join([f"{module.__name__}:{name}", *arguments_of(thing)])
            members = defined_in(node.body) if isinstance(node, ast.ClassDef) else []
            for member, definition in members:
                # A record's fields are among its arguments.
                is_field = isinstance(definition, ast.AnnAssign)
                if not member.startswith("_") and not is_field:
                    arguments = arguments_of(getattr(thing, member))
                    yield " ".join([f"{module.__name__}:{name}.{member}", *arguments])


if __name__ == "__main__":
    print("\n".join(lines()))
