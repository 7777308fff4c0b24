"""An instructor's word on a check, and the links of deleted assignments."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("checks", sa.Column("accepted_at", sa.DateTime(timezone=True)))
    op.create_table(
        "deleted_links",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("context_id", sa.Integer, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("choice", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["context_id"], ["contexts.id"], name="fk_deleted_links_context_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_deleted_links"),
    )
    op.create_index("ix_deleted_links_context_id", "deleted_links", ["context_id"])
