"""Which build of the judge gave a verdict. One without it is never reused."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("verdicts", sa.Column("judge_build", sa.Text))
