"""Where a role came from, and test users."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("enrolments", sa.Column("role_source", sa.String(16)))
    op.add_column(
        "enrolments",
        sa.Column("is_test_user", sa.Boolean, nullable=False, server_default=sa.false()),
    )
