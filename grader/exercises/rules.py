"""The settings of one graded function, class, method or program."""

import keyword
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

PROGRAM = "program"  # its table in exercise.toml, and its name in a verdict


def _python_name(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError(f"{name!r} is not a Python name")
    return name


Name = Annotated[str, AfterValidator(_python_name)]
DottedName = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$")]
Compared = Literal["compared", "ignored"]


class Kind(StrEnum):
    FUNCTION = "function"
    CLASS = "class"
    METHOD = "method"
    PROGRAM = "program"


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class FunctionRules(Table):
    kind: ClassVar[Kind] = Kind.FUNCTION

    points: float = Field(1, ge=0, le=1_000_000)
    names: dict[str, Name] = {}  # by language
    uses: tuple[Name, ...] = ()
    require_uses: bool = False
    forbid: tuple[DottedName, ...] = ()
    tolerance: float = Field(1e-9, ge=0)
    raises: tuple[Name, ...] = ()
    skip_crashes: bool = False
    skip_ties: bool = False
    printing: Literal["note", "forbidden", "compared"] = "note"
    changing_arguments: Literal["note", "forbidden", "allowed", "compared"] = "note"
    partial_credit: bool = False
    draws: int = Field(1, ge=1, le=100)
    exception_messages: Compared = "ignored"
    yields: int = Field(0, ge=0, le=100_000)
    compare: Literal["lines", "words", "numbers"] = "lines"
    ignore_case: bool = False
    prompts: Compared = "ignored"
    writing: Compared = "compared"
    require_recursion: bool = False
    work: float = Field(0, ge=0, le=1_000_000)


class ProgramRules(FunctionRules):
    kind: ClassVar[Kind] = Kind.PROGRAM

    printing: Literal["compared"] = "compared"
    exit_code: Compared = "compared"


class MethodRules(FunctionRules):
    kind: ClassVar[Kind] = Kind.METHOD

    needs: tuple[Name, ...] = ()


def _points_alone(value: Any) -> Any:
    return {"points": value} if isinstance(value, int | float) else value


class ClassRules(FunctionRules):
    kind: ClassVar[Kind] = Kind.CLASS

    # An object may well keep, and later change, a list that it was given.
    changing_arguments: Literal["note", "forbidden", "allowed", "compared"] = "allowed"
    methods: dict[Name, Annotated[MethodRules, BeforeValidator(_points_alone)]] = {}

    def graded(self, name: str) -> dict[str, FunctionRules]:
        """The class as a whole, unless only its methods have points, and then each of those."""
        is_graded_whole = not self.methods or "points" in self.model_fields_set
        found: dict[str, FunctionRules] = {name: self} if is_graded_whole else {}
        shared = self.model_dump(exclude={"methods", "points"})
        for method, own in self.methods.items():
            settings = shared | own.model_dump(exclude_unset=True)
            found[f"{name}.{method}"] = MethodRules.model_validate(settings)
        return found
