"""How far a regrade reached when it was applied."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("regrades", sa.Column("last_submission", sa.Integer))
