"""Requests for help, and how much of it an assignment gives."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_TABLE = "help_requests"
_MOMENT = sa.DateTime(timezone=True)
_OWNERS = {
    "assignment_id": "assignments",
    "person_id": "people",
    "round_id": "rounds",
    "submission_id": "submissions",
}


def upgrade() -> None:
    level = sa.Column("help_level", sa.String(16), nullable=False, server_default="EVERYTHING")
    op.add_column("assignments", level)
    op.create_table(
        _TABLE,
        sa.Column("id", sa.Integer),
        *(
            sa.Column(name, sa.Integer, nullable=name == "submission_id", index=True)
            for name in _OWNERS
        ),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("function", sa.Text, nullable=False),
        sa.Column("code", sa.LargeBinary),
        sa.Column("call", sa.Text, nullable=False),
        sa.Column("stdin", sa.Text, nullable=False),
        sa.Column("result", sa.JSON),
        sa.Column("mended", sa.Text),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("priority", sa.Integer, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("due_at", _MOMENT, nullable=False),
        sa.Column("lease", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{_TABLE}"),
        *(
            sa.ForeignKeyConstraint(
                [name], [f"{owner}.id"], name=f"fk_{_TABLE}_{name}", ondelete="CASCADE"
            )
            for name, owner in _OWNERS.items()
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(f"ix_{_TABLE}_state_priority_id", _TABLE, ["state", "priority", "id"])
