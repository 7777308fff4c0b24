"""Rubrics, awards, second looks, similarity reports, and amendments of an exercise."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_MOMENT = sa.DateTime(timezone=True)
_TARGETS = {
    "assignment_id": "assignments",
    "criterion_id": "criteria",
    "round_id": "rounds",
    "regrade_id": "regrades",
    "report_id": "similarity_reports",
    "answer_id": "comments",
    **dict.fromkeys(("person_id", "marker_id", "actor_id"), "people"),
    **dict.fromkeys(("submission_id", "one_id", "other_id"), "submissions"),
}
_EMPTIED = ("actor_id", "answer_id")  # the row outlasts what these refer to
_NEVER_REUSED = ("criteria", "similarity_reports", "similar_pairs", "second_looks")


def _create(
    table: str,
    references: str,
    required: dict[str, Any],
    optional: dict[str, Any] | None = None,
    unique: tuple[str, ...] = (),
) -> None:
    names = references.split()
    op.create_table(
        table,
        sa.Column("id", sa.Integer, nullable=False),
        *(sa.Column(n, sa.Integer, nullable=n in (*_EMPTIED, "regrade_id")) for n in names),
        *(sa.Column(name, kind, nullable=False) for name, kind in required.items()),
        *(sa.Column(name, kind) for name, kind in (optional or {}).items()),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        *([sa.UniqueConstraint(*unique, name=f"uq_{table}_{'_'.join(unique)}")] if unique else []),
        *(
            sa.ForeignKeyConstraint(
                [name],
                [f"{_TARGETS[name]}.id"],
                name=f"fk_{table}_{name}",
                ondelete="SET NULL" if name in _EMPTIED else "CASCADE",
            )
            for name in names
        ),
        sqlite_autoincrement=table in _NEVER_REUSED,
    )
    for name in names:
        if name not in ("actor_id", *unique[:1]):
            op.create_index(f"ix_{table}_{name}", table, [name])


def upgrade() -> None:
    _create("criteria", "assignment_id", {"title": sa.Text, "points": sa.Double, "levels": sa.JSON})
    _create(
        "marks",
        "criterion_id assignment_id person_id submission_id actor_id",
        {"points": sa.Double, "note": sa.Text},
        unique=("criterion_id", "person_id"),
    )
    _create(
        "marking_duties",
        "assignment_id person_id marker_id",
        {},
        unique=("assignment_id", "person_id"),
    )
    _create(
        "awards",
        "submission_id assignment_id person_id actor_id",
        {"function": sa.Text, "share": sa.Double, "reason": sa.Text, "created_at": _MOMENT},
        unique=("submission_id", "function"),
    )
    _create(
        "second_looks",
        "assignment_id person_id submission_id answer_id",
        {"text": sa.Text, "created_at": _MOMENT},
        {"line": sa.Integer, "file": sa.Text},
    )
    leased = {"state": sa.String(16), "priority": sa.Integer, "tries": sa.Integer}
    leased |= {"due_at": _MOMENT, "created_at": _MOMENT}
    of_a_try = {"lease": sa.Text, "error": sa.Text}
    _create("similarity_reports", "assignment_id", leased | {"compared": sa.Integer}, of_a_try)
    _create(
        "similar_pairs",
        "report_id one_id other_id",
        {"share": sa.Double, "lines": sa.JSON, "functions": sa.JSON},
    )
    _create(
        "amendments",
        "assignment_id round_id actor_id regrade_id",
        leased | {"function": sa.Text, "submissions": sa.JSON},
        of_a_try | {"hint": sa.Text},
    )
    op.add_column(
        "assignments", sa.Column("rubric_points", sa.Double, nullable=False, server_default="0")
    )
    for table, name in (
        ("assignments", "marks_released"),
        ("assignments", "hides_names"),
        ("comments", "with_marks"),
    ):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
