"""The packages that an exercise needs, and the file of a project that a comment is on."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("exercise_versions", "checks"):
        op.add_column(table, sa.Column("packages", sa.Text, nullable=False, server_default=""))
    op.add_column("comments", sa.Column("file", sa.Text))
