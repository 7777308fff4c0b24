"""The API's JSON. Programs rely on this: fields may be added, and never change."""

from base64 import b64decode
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from grader.judging.source import file_of

Status = Literal[
    "queued", "held", "not_submitted", "correct", "wrong", "syntax_error", "grader_error"
]


def _strict(text: str) -> str:
    """A lenient decoder would turn plain code into noise, and that would be graded."""
    b64decode("".join(text.split()), validate=True)
    return "".join(text.split())


class Problem(BaseModel):
    code: str = Field(description="For programs, such as `closed` or `no_attempts_left`.")
    message: str


class Error(BaseModel):
    error: Problem


class NewSubmission(BaseModel):
    """It has either `source` or `content_base64`."""

    model_config = ConfigDict(extra="forbid")

    student: str = Field(min_length=1, max_length=200, description="A student id, or an address.")
    source: str | None = None
    content_base64: Annotated[str, AfterValidator(_strict)] | None = Field(
        None, description="The file as it was received, whatever its encoding."
    )
    filename: str = Field("submission.py", max_length=255)

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.source is None) == (self.content_base64 is None):
            raise ValueError("give either source or content_base64")
        return self

    @property
    def content(self) -> bytes:
        if self.source is None:
            return b64decode(self.content_base64 or "")
        return file_of(self.source)


class Remark(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    text: str


class Counterexample(BaseModel):
    model_config = ConfigDict(extra="allow")

    call: str
    expected: str
    got: str


class Function(BaseModel):
    name: str
    status: Literal["correct", "follow_through", "wrong", "error", "timeout", "memory", "missing"]
    score: int | float
    max_score: int | float
    passed: int
    total: int
    hidden_passed: int
    hidden_total: int
    not_run: int = Field(0, description="Cases that were left out after one was stopped.")
    problem: Remark | None
    counterexample: Counterexample | None
    hint: Remark | None
    notes: list[Remark]


class _Judged(BaseModel):
    student: str
    status: Status
    score: int | float | None
    max_score: int | float
    days_late: int
    notes: list[Remark]
    functions: list[Function]
    python: str | None = Field(None, description="The version that graded it, if that is known.")


class Submission(_Judged):
    """Its `score` is the verdict's, before any late penalty."""

    id: int
    file: str
    received_at: datetime
    attempts_left: int | None


class Result(_Judged):
    """Its `score` is the one that counts, after any late penalty or override."""

    name: str
    submission: int | None
    file: str | None
    received_at: datetime | None
    overridden: bool
    kept: bool = Field(description="A regrade would have lowered it, and was told not to.")
    attempts: int


class Results(BaseModel):
    results: list[Result]
    next_cursor: str | None = Field(description="Null on the last page.")


class Assignment(BaseModel):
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


class Assignments(BaseModel):
    assignments: list[Assignment]


class NewCheck(BaseModel):
    zip_base64: Annotated[str, AfterValidator(_strict)] = Field(description="An exercise's folder.")


class Finding(BaseModel):
    outcome: Literal["passed", "advice", "failed"]
    text: str
    diff: list[str]


class Check(BaseModel):
    id: int
    status: Literal["queued", "passed", "failed"]
    error: str | None
    findings: list[Finding]
    accepted: bool = Field(False, description="An instructor lets it be used with its problems.")


class NewRegrade(BaseModel):
    model_config = ConfigDict(extra="forbid")

    check: int | None = Field(None, ge=1, lt=2**31, description="Default: the exercise in use.")


class Applying(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt wish must not lower grades

    never_lower: bool = False


class FunctionChange(BaseModel):
    name: str
    before: str | None
    after: str | None
    gain: int | float
    counterexample: Counterexample | None
    max_score_before: int | float | None = None
    max_score_after: int | float | None = None


class Change(BaseModel):
    student: str
    before: int | float | None
    after: int | float | None
    other_attempt: bool = Field(description="Another attempt counts than before.")
    functions: list[FunctionChange]
    direction: Literal["up", "down", "same"] = Field(
        "same", description="Of the share of full marks."
    )
    after_never_lower: int | float | None = Field(
        None, description="The score if no grade is lowered. Null once it is applied."
    )
    overridden: bool = False
    kept: bool = Field(False, description="This regrade was not to lower it.")
    remarks: list[str] = Field([], description="Causes other than a function's result.")


class StatusCount(BaseModel):
    before: Status
    after: Status
    students: int


class GraderError(BaseModel):
    student: str
    submission: int
    error: str | None


class GraderErrors(BaseModel):
    errors: list[GraderError]


class Retried(BaseModel):
    retried: int


class ListedRegrade(BaseModel):
    id: int
    state: Literal["preview", "applying", "applied", "undoing", "undone", "cancelled"]
    never_lower: bool


class Regrades(BaseModel):
    regrades: list[ListedRegrade] = Field(description="The newest first.")


class Regrade(GraderErrors, ListedRegrade):
    refusal: str | None = Field(description="Why it went back from `applying` to `preview`.")
    warning: str | None = Field(description="If the exercise has not passed its check.")
    done: int
    total: int = Field(description="Distinct files.")
    seconds_left: int | None
    waiting: int = Field(description="Students who cannot be compared yet.")
    max_score_before: int | float
    max_score_after: int | float
    changes: list[Change] = Field(description="Students whose score or share of full marks moves.")
    shielded: list[Change] = Field(description="Unchanged because overridden or not lowered.")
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
