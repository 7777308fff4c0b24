"""The names that Jupyter gives to all code, as far as they can do without Jupyter."""

import sys
from types import ModuleType

_RICH_OUTPUTS = ("HTML", "Image", "JSON", "Latex", "Markdown", "Math", "SVG")


class _RichOutput:
    def __init__(self, data: object = "", *_: object, **__: object) -> None:
        self.data = data

    def __repr__(self) -> str:
        return str(self.data)


class _Shell:
    """Exported notebooks call its methods in place of their `!` and `%` commands."""

    def __getattr__(self, name: str) -> object:
        return _do_nothing


def _do_nothing(*_: object, **__: object) -> None:
    pass


def _display(*values: object, **_: object) -> None:
    for value in values:
        print(repr(value))


def provide_names() -> None:
    """As built-ins, so that a student's own `display` comes first."""
    vars(sys.modules["builtins"]).update(display=_display, get_ipython=_Shell)
    package = sys.modules["IPython"] = ModuleType("IPython")
    module = sys.modules["IPython.display"] = ModuleType("IPython.display")
    vars(package).update(display=module, get_ipython=_Shell, __path__=[])
    vars(module).update(display=_display, clear_output=_do_nothing)
    vars(module).update(dict.fromkeys(_RICH_OUTPUTS, _RichOutput))
