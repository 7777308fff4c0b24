"""Sets of assignments, and what an assignment weighs in its course's total."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_TABLE = "assignments"


def upgrade() -> None:
    # SQLite takes a foreign key only together with its column, which Alembic does not write.
    op.execute(
        "ALTER TABLE assignments ADD COLUMN parent_id INTEGER "
        "CONSTRAINT fk_assignments_parent_id REFERENCES assignments (id)"
    )
    op.create_index("ix_assignments_parent_id", _TABLE, ["parent_id"])
    op.add_column(
        _TABLE, sa.Column("is_set", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column(_TABLE, sa.Column("position", sa.Integer, nullable=False, server_default="0"))
    op.add_column(_TABLE, sa.Column("weight", sa.Double))
