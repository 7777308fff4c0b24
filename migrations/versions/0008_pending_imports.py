"""Rosters and archives that wait for confirmation."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "pending_imports",
        sa.Column("id", sa.Integer),
        sa.Column("course_id", sa.Integer, nullable=False, index=True),
        sa.Column("assignment_id", sa.Integer, index=True),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("reading", sa.JSON, nullable=False),
        sa.Column("decisions", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_pending_imports"),
        _part_of("pending_imports", "course_id", "courses"),
        _part_of("pending_imports", "assignment_id", "assignments"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pending_import_parts",
        sa.Column("id", sa.Integer),
        sa.Column("import_id", sa.Integer, nullable=False, index=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_pending_import_parts"),
        _part_of("pending_import_parts", "import_id", "pending_imports"),
    )


def _part_of(table: str, column: str, whole: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{whole}.id"], name=name, ondelete="CASCADE")
