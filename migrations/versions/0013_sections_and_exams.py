"""Sections, extra time for a whole course, timed exams, and checks that a push waits for."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_MOMENT = sa.DateTime(timezone=True)
_TARGETS = {
    "course_id": "courses",
    "section_id": "sections",
    "assignment_id": "assignments",
    "person_id": "people",
}


def _create(
    table: str, owners: list[str], unique: list[str], *columns: sa.schema.SchemaItem
) -> None:
    """The first of the `unique` columns needs no index of its own."""
    op.create_table(
        table,
        sa.Column("id", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in owners),
        *columns,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.UniqueConstraint(*unique, name=f"uq_{table}_{'_'.join(unique)}"),
        *(
            sa.ForeignKeyConstraint(
                [name], [f"{_TARGETS[name]}.id"], name=f"fk_{table}_{name}", ondelete="CASCADE"
            )
            for name in owners
        ),
        sqlite_autoincrement=table == "sections",
    )
    for name in owners:
        if name != unique[0]:
            op.create_index(f"ix_{table}_{name}", table, [name])


def upgrade() -> None:
    _create(
        "sections",
        ["course_id"],
        ["course_id", "key"],
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
    )
    _create(
        "section_members",
        ["course_id", "section_id", "person_id"],
        ["person_id", "section_id"],
        sa.Column("from_platform", sa.Boolean, nullable=False),
    )
    _create(
        "section_dates",
        ["assignment_id", "section_id"],
        ["assignment_id", "section_id"],
        *(sa.Column(name, _MOMENT) for name in ("opens_at", "due_at", "closes_at")),
    )
    _create(
        "extra_times",
        ["course_id", "person_id"],
        ["course_id", "person_id"],
        sa.Column("days", sa.Integer, nullable=False),
        sa.Column("percent", sa.Integer, nullable=False),
    )
    theirs = ["assignment_id", "person_id"]
    _create(
        "sittings",
        theirs,
        theirs,
        sa.Column("started_at", _MOMENT, nullable=False),
        sa.Column("finished_at", _MOMENT),
        sa.Column("added_minutes", sa.Integer, nullable=False),
        sa.Column("browser", sa.Text, nullable=False),
        sa.Column("moves", sa.Integer, nullable=False),
    )
    _create(
        "unsent_texts",
        theirs,
        theirs,
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("saved_at", _MOMENT, nullable=False),
    )
    op.add_column("assignments", sa.Column("minutes", sa.Integer))
    op.add_column("assignments", sa.Column("password", sa.Text))
    for table, name, default in (
        ("assignments", "open_book", sa.false()),
        ("enrolments", "is_confined", sa.false()),
        ("enrolments", "may_extend", sa.false()),
        ("checks", "adopts", sa.true()),
    ):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=default))
