"""The API's JSON. Programs rely on this: fields may be added, and never change."""

from base64 import b64decode
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from grader.judging.source import file_of
from grader.projects import MAX_FILES, NamedFile
from grader.text import clean

Status = Literal[
    "queued", "held", "not_submitted", "correct", "wrong", "syntax_error", "grader_error"
]


def _strict(text: str) -> str:
    """A lenient decoder would turn plain code into noise, and that would be graded."""
    b64decode("".join(text.split()), validate=True)
    return "".join(text.split())


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("it must not be empty")
    return text


class _Shape(BaseModel):
    def __init_subclass__(cls) -> None:
        """The suffix tells a shape from a table in our code. Clients know the name without it."""
        super().__init_subclass__()
        cls.__name__ = cls.__qualname__ = cls.__name__.removesuffix("Json")


class Problem(_Shape):
    code: str = Field(description="For programs, such as `closed` or `no_attempts_left`.")
    message: str


class Error(_Shape):
    error: Problem


Base64 = Annotated[str, AfterValidator(_strict)]
Words = Annotated[
    str, Field(max_length=200), AfterValidator(lambda text: " ".join(clean(text).split()))
]
SomeWords = Annotated[Words, AfterValidator(_not_blank)]
StudentName = Annotated[
    str, Field(min_length=1, max_length=200, description="A student id, or an address.")
]
_AS_RECEIVED = "The file as it was received, whatever its encoding."


def _content(source: str | None, content_base64: str | None) -> bytes:
    return b64decode(content_base64 or "") if source is None else file_of(source)


class ProjectFile(_Shape):
    """It has either `source` or `content_base64`."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field(max_length=255, pattern=r"^\w[\w ().,+-]*(/\w[\w ().,+-]*)*$")
    source: str | None = None
    content_base64: Base64 | None = Field(None, description=_AS_RECEIVED)

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.source is None) == (self.content_base64 is None):
            raise ValueError("give either source or content_base64")
        return self


class NewSubmission(_Shape):
    """It has one of `source`, `content_base64` and `files`."""

    model_config = ConfigDict(extra="forbid")

    student: StudentName
    source: str | None = None
    content_base64: Base64 | None = Field(None, description=_AS_RECEIVED)
    filename: str = Field("submission.py", max_length=255)
    files: Annotated[list[ProjectFile], Field(min_length=1, max_length=MAX_FILES)] | None = Field(
        None, description="Of a project. A zip of them goes in `content_base64`."
    )

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if sum(each is not None for each in (self.source, self.content_base64, self.files)) != 1:
            raise ValueError("give either source or content_base64, or for a project, files")
        return self

    @property
    def content(self) -> bytes:
        return _content(self.source, self.content_base64)

    @property
    def named_files(self) -> list[NamedFile]:
        given = [(f.name, _content(f.source, f.content_base64)) for f in self.files or ()]
        return given or [(self.filename, self.content)]


class Remark(_Shape):
    model_config = ConfigDict(extra="allow")

    id: str
    text: str


class CounterexampleJson(_Shape):
    """Where they apply it also has `stdin`, `files`, `written_file`, `step`, `dialogue`,
    `expected_dialogue` and more, as the manual's page on the command line describes."""

    model_config = ConfigDict(extra="allow")

    call: str = Field(description="A call, several lines to paste, or a program's command.")
    expected: str
    got: str


class Function(_Shape):
    name: str
    kind: Literal["function", "class", "method", "program"] = "function"
    status: Literal["correct", "follow_through", "wrong", "error", "timeout", "memory", "missing"]
    score: int | float
    max_score: int | float
    passed: int
    total: int
    hidden_passed: int
    hidden_total: int
    not_run: int = Field(0, description="Cases that were left out after one was stopped.")
    problem: Remark | None
    counterexample: CounterexampleJson | None
    hint: Remark | None
    notes: list[Remark]
    diagnosis: dict[str, Any] | None = Field(
        None, description="`when`, `how` and `where`, if it fails."
    )


class _Judged(_Shape):
    student: str
    status: Status
    score: int | float | None
    max_score: int | float
    days_late: int
    notes: list[Remark]
    functions: list[Function]
    python: str | None = Field(None, description="The version that graded it, if that is known.")


class SubmissionJson(_Judged):
    """Its `score` is the verdict's, before any late penalty."""

    id: int
    file: str
    received_at: datetime
    attempts_left: int | None


class ResultJson(_Judged):
    """Its `score` is the one that counts, after any late penalty or override."""

    name: str
    submission: int | None
    file: str | None
    received_at: datetime | None
    overridden: bool
    kept: bool = Field(description="A regrade would have lowered it, and was told not to.")
    attempts: int
    marks: int | float | None = Field(None, description="By the rubric. `score` includes them.")
    awarded: int | float = Field(0, description="For near misses. `score` includes this too.")


class Results(_Shape):
    results: list[ResultJson]
    next_cursor: str | None = Field(description="Null on the last page.")


class AssignmentJson(_Shape):
    name: str
    title: str
    max_score: int | float
    published: bool
    held: bool
    opens_at: datetime | None
    due_at: datetime | None
    closes_at: datetime | None
    late_penalty: float = Field(description="Percent of the score, for each day begun.")
    attempt_limit: int | None
    policy: Literal["best", "latest"]
    statement: str | None = Field(description="Markdown. Null until the assignment opens.")
    starter: str | None
    data_files: list[str] = Field([], description="Their names. Empty until the assignment opens.")
    modules: list[str] = Field(
        [], description="Supplied for students to import, as data files are."
    )
    submission: list[str] = Field([], description="The files to hand in, if it takes a project.")
    help_level: Literal["examples", "call", "everything"] = "everything"
    set: str | None = Field(None, description="The set that it is a part of.")
    minutes: int | None = Field(None, description="The time limit, if it is an exam.")


class Assignments(_Shape):
    assignments: list[AssignmentJson]


class DataFile(_Shape):
    name: str
    content_base64: str


class DataFiles(_Shape):
    files: list[DataFile]


class NewCheck(_Shape):
    zip_base64: Annotated[str, AfterValidator(_strict)] = Field(description="An exercise's folder.")


class FindingJson(_Shape):
    outcome: Literal["passed", "advice", "failed"]
    text: str
    diff: list[str]


class CheckJson(_Shape):
    id: int
    status: Literal["queued", "passed", "failed"]
    error: str | None
    findings: list[FindingJson]
    accepted: bool = Field(False, description="An instructor lets it be used with its problems.")
    is_built: bool = Field(False, description="Its cases could be made.")


class NewRegrade(_Shape):
    model_config = ConfigDict(extra="forbid")

    check: int | None = Field(None, ge=1, lt=2**31, description="Default: the exercise in use.")


class Applying(_Shape):
    model_config = ConfigDict(extra="forbid")  # a misspelt wish must not lower grades

    never_lower: bool = False


class FunctionChangeJson(_Shape):
    name: str
    before: str | None
    after: str | None
    gain: int | float
    counterexample: CounterexampleJson | None
    max_score_before: int | float | None = None
    max_score_after: int | float | None = None


class ChangeJson(_Shape):
    student: str
    before: int | float | None
    after: int | float | None
    other_attempt: bool = Field(description="Another attempt counts than before.")
    functions: list[FunctionChangeJson]
    direction: Literal["up", "down", "same"] = Field(
        "same", description="Of the share of full marks."
    )
    after_never_lower: int | float | None = Field(
        None, description="The score if no grade is lowered. Null once it is applied."
    )
    overridden: bool = False
    kept: bool = Field(False, description="This regrade was not to lower it.")
    remarks: list[str] = Field([], description="Causes other than a function's result.")


class StatusCount(_Shape):
    before: Status
    after: Status
    students: int


class GraderError(_Shape):
    student: str
    submission: int
    error: str | None


class GraderErrors(_Shape):
    errors: list[GraderError]


class Retried(_Shape):
    retried: int


class ListedRegrade(_Shape):
    id: int
    state: Literal["preview", "applying", "applied", "undoing", "undone", "cancelled"]
    never_lower: bool


class Regrades(_Shape):
    regrades: list[ListedRegrade] = Field(description="The newest first.")


class RegradeJson(GraderErrors, ListedRegrade):
    refusal: str | None = Field(description="Why it went back from `applying` to `preview`.")
    warning: str | None = Field(description="If the exercise has not passed its check.")
    done: int
    total: int = Field(description="Distinct files.")
    seconds_left: int | None
    waiting: int = Field(description="Students who cannot be compared yet.")
    max_score_before: int | float
    max_score_after: int | float
    changes: list[ChangeJson] = Field(
        description="Students whose score or share of full marks moves."
    )
    shielded: list[ChangeJson] = Field(description="Unchanged because overridden or not lowered.")
    above_full_marks: list[str] = Field(
        description="Students whose override was given with more points than the new ones. "
        "It keeps its share."
    )
    statuses: list[StatusCount]
    up: int = Field(0, description="Students whose share of full marks rises.")
    down: int = 0
    same: int = 0
    down_never_lower: int | None = Field(
        None, description="`down` if no grade is lowered. Null once it is applied."
    )


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Error} for status in statuses}
