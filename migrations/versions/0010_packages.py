"""The packages that an exercise needs, so that a worker takes only the work that it can do."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("exercise_versions", "checks"):
        op.add_column(table, sa.Column("packages", sa.Text, nullable=False, server_default=""))
