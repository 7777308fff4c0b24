"""The tables. A change here needs a migration, and a test holds the two together.

Sources, submissions, exercise versions and verdicts never change. A submission meets its verdict
through (the assignment's current round, the source's hash), so equal files are judged once.

Rows go only when a person is erased, an assignment is deleted or a course is purged. Each foreign
key says what then follows, so that a new table cannot be left behind.
"""

from grader.store.models.base import Base, JobState, Leased, UtcDateTime
from grader.store.models.courses import (
    Alias,
    Assignment,
    Course,
    Enrolment,
    Extension,
    HelpLevel,
    ImportedAs,
    Policy,
    Role,
    RoleSource,
)
from grader.store.models.drafts import ExerciseDraft
from grader.store.models.exams import Sitting, UnsentText
from grader.store.models.grading import (
    Check,
    DeletedLink,
    ExerciseVersion,
    IdempotencyKey,
    Job,
    Round,
    Source,
    StoredVerdict,
    Submission,
    Tally,
)
from grader.store.models.help import HelpKind, HelpRequest
from grader.store.models.marking import Award, Criterion, MarkingDuty, RubricMark
from grader.store.models.pending_imports import PendingImport, PendingImportPart
from grader.store.models.people import Credential, CredentialKind, Identity, Person
from grader.store.models.platforms import (
    Context,
    Delivery,
    Link,
    Nonce,
    OwnDates,
    Platform,
    ScoreChange,
    SigningKey,
)
from grader.store.models.reading import ReadComment
from grader.store.models.regrading import KeptScore, Regrade, RegradeState
from grader.store.models.reports import Amendment, SimilarityReport, SimilarPair
from grader.store.models.review import AuditEntry, Comment, Override, SecondLook
from grader.store.models.sections import ExtraTime, Section, SectionDates, SectionMember

__all__ = [
    "Alias",
    "Amendment",
    "Assignment",
    "AuditEntry",
    "Award",
    "Base",
    "Check",
    "Comment",
    "Context",
    "Course",
    "Credential",
    "CredentialKind",
    "Criterion",
    "DeletedLink",
    "Delivery",
    "Enrolment",
    "ExerciseDraft",
    "ExerciseVersion",
    "Extension",
    "ExtraTime",
    "HelpKind",
    "HelpLevel",
    "HelpRequest",
    "IdempotencyKey",
    "Identity",
    "ImportedAs",
    "Job",
    "JobState",
    "KeptScore",
    "Leased",
    "Link",
    "MarkingDuty",
    "Nonce",
    "Override",
    "OwnDates",
    "PendingImport",
    "PendingImportPart",
    "Person",
    "Platform",
    "Policy",
    "ReadComment",
    "Regrade",
    "RegradeState",
    "Role",
    "RoleSource",
    "Round",
    "RubricMark",
    "ScoreChange",
    "SecondLook",
    "Section",
    "SectionDates",
    "SectionMember",
    "SigningKey",
    "SimilarPair",
    "SimilarityReport",
    "Sitting",
    "Source",
    "StoredVerdict",
    "Submission",
    "Tally",
    "UnsentText",
    "UtcDateTime",
]
