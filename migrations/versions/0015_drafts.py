"""Exercises that are edited in the browser, and checks that only build."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def _refers(column: str, table: str, on_delete: str) -> sa.ForeignKeyConstraint:
    name = f"fk_drafts_{column}"
    return sa.ForeignKeyConstraint([column], [f"{table}.id"], name=name, ondelete=on_delete)


def upgrade() -> None:
    op.create_table(
        "drafts",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment_id", sa.Integer, nullable=False),
        sa.Column("archive", sa.LargeBinary, nullable=False),
        sa.Column("pasted", sa.JSON),
        sa.Column("notes", sa.JSON, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("based_on", sa.Text),
        sa.Column("check_id", sa.Integer),
        sa.Column("actor_id", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_drafts"),
        sa.UniqueConstraint("assignment_id", name="uq_drafts_assignment_id"),
        _refers("assignment_id", "assignments", "CASCADE"),
        _refers("check_id", "checks", "SET NULL"),
        _refers("actor_id", "people", "SET NULL"),
    )
    op.add_column(
        "checks", sa.Column("proves", sa.Boolean, nullable=False, server_default=sa.true())
    )
