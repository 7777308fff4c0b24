"""Which comments a student has read."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "read_comments",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("person_id", sa.Integer, nullable=False),
        sa.Column("comment_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_read_comments"),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_read_comments_person_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["comment_id"], ["comments.id"], name="fk_read_comments_comment_id", ondelete="CASCADE"
        ),
        sa.UniqueConstraint(
            "person_id", "comment_id", name="uq_read_comments_person_id_comment_id"
        ),
    )
    op.create_index("ix_read_comments_comment_id", "read_comments", ["comment_id"])
