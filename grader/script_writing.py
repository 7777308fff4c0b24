"""How authors write a case that is more than a call's arguments. See `grader.authoring`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from grader.sandbox.scripts import GRADED, MAIN, OPERATORS, Script, Step, lines_of, object_name
from grader.sandbox.values import Ref

Files = Mapping[str, str | bytes]


@dataclass(eq=False)
class Action:
    """One step of a script. As an argument of a later step, it stands for its own result."""

    name: str
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    is_member: bool = False
    owner: "Action | None" = None  # for a member: without one, the latest new object
    is_attribute: bool = False
    is_new: bool = False
    stdin: str = ""
    files: Files = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Copied at once, since a generator may go on to change them.
        self.arguments, self.keywords = _mapped(self.arguments, {}), _mapped(self.keywords, {})

    def do(self, method: str, /, *arguments: Any, **keywords: Any) -> "Action":
        return replace(do(method, *arguments, **keywords), owner=self)

    def read(self, attribute: str) -> "Action":
        return replace(read(attribute), owner=self)

    def assign(self, attribute: str, value: Any) -> "Action":
        return replace(assign(attribute, value), owner=self)


def call(*arguments: Any, stdin: str = "", files: Files | None = None, **keywords: Any) -> Action:
    """Calls the graded function."""
    return Action(GRADED, arguments, keywords, stdin=stdin, files=dict(files or {}))


def new(*arguments: Any, **keywords: Any) -> Action:
    """Makes an object of the graded class."""
    return Action(GRADED, arguments, keywords, is_new=True)


def use(name: str, /, *arguments: Any, **keywords: Any) -> Action:
    """Calls another of the file's functions or classes."""
    return Action(_python_name(name), arguments, keywords, is_new=name[0].isupper())


def do(method: str, /, *arguments: Any, **keywords: Any) -> Action:
    """Calls a method of the latest new object. `"__len__"` is run as `len(a)`, and so on."""
    if template := OPERATORS.get(method):
        needed = ("{1}" in template) + ("{2}" in template)
        if keywords or len(arguments) != needed:
            raise TypeError(
                f"{method} is run as `{template.format('a', 'x', 'y')}`: give it {needed}"
            )
    return Action(_python_name(method), arguments, keywords, is_member=True)


def read(attribute: str) -> Action:
    """Reads an attribute or a property of the latest new object."""
    return Action(_python_name(attribute), is_member=True, is_attribute=True)


def assign(attribute: str, value: Any) -> Action:
    """Sets an attribute or a property of the latest new object."""
    return Action(_python_name(attribute), (value,), is_member=True, is_attribute=True)


def run(*lines: object, argv: Iterable[object] = (), files: Files | None = None) -> Script:
    """Runs the program, with these lines typed."""
    stdin = tuple(each for line in lines for each in lines_of(str(line)) or ("",))
    return Script((Step(MAIN, tuple(map(str, argv))),), stdin, dict(files or {}))


def script(*actions: Action, stdin: str = "", files: Files | None = None) -> Script:
    """These steps in order. One that another needs, and that is not listed before it, is added."""
    if not actions or not all(isinstance(action, Action) for action in actions):
        raise TypeError(
            "script takes steps, as in script(new(), do('pop')); write a list as *steps"
        )
    ordered: list[tuple[Action, Action | None]] = []
    for action in actions:
        _add(action, ordered)
    needed = {id(each) for action, owner in ordered for each in (owner, *_actions_in(action))}
    kept = [action for action, _ in ordered if action.is_new or id(action) in needed]
    names = {id(action): object_name(number) for number, action in enumerate(kept)}
    refs = {key: Ref(name) for key, name in names.items()}
    steps, all_files = [], dict(files or {})
    for action, owner in ordered:
        target = f"{names[id(owner)]}.{action.name}" if owner else action.name
        arguments, keywords = _mapped(action.arguments, refs), _mapped(action.keywords, refs)
        bind = names.get(id(action), "")
        steps.append(Step(target, arguments, keywords, bind, action.is_attribute))
        stdin, all_files = stdin or action.stdin, all_files | dict(action.files)
    return Script(tuple(steps), lines_of(stdin), all_files)


def _add(action: Action, ordered: list[tuple[Action, Action | None]]) -> None:
    owner = action.owner
    if action.is_member and not owner:
        made = [each for each, _ in ordered if each.is_new]
        if not made:
            raise ValueError(f"there is no object for {action.name} yet: start with new(…)")
        owner = next((each for each in reversed(made) if each.name == GRADED), made[-1])
    for needed in (owner, *_actions_in(action)):
        if needed and not any(needed is each for each, _ in ordered):
            _add(needed, ordered)
    ordered.append((action, owner))


def _actions_in(action: Action) -> list[Action]:
    found, pending = [], [action.keywords, action.arguments]
    while pending:
        part: Any = pending.pop()
        if isinstance(part, Action):
            found.append(part)
        elif isinstance(part, list | tuple | set | frozenset | dict):
            pending += reversed(list(part.items() if isinstance(part, dict) else part))
    return found


def _mapped(value: Any, refs: dict[int, Ref]) -> Any:
    """A copy, in which the actions in `refs` are replaced."""
    if isinstance(value, Action):
        return refs.get(id(value), value)
    if isinstance(value, dict):
        return dict(_mapped(pair, refs) for pair in value.items())
    for kind in (list, tuple, set, frozenset):
        if isinstance(value, kind):
            return kind(_mapped(item, refs) for item in value)
    return value


def _python_name(name: str) -> str:
    if not (isinstance(name, str) and name.isidentifier()):
        raise ValueError(f"{name!r} is not a Python name; write an operator as in '__add__'")
    return name
