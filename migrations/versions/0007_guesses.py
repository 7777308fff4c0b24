"""Which ids only a name has tied to someone, and the id under which work was imported."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column(
        "aliases", sa.Column("is_guess", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "imported_as",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("submission_id", sa.Integer, nullable=False),
        sa.Column("alias_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_imported_as"),
        sa.ForeignKeyConstraint(
            ["submission_id"],
            ["submissions.id"],
            name="fk_imported_as_submission_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["alias_id"], ["aliases.id"], name="fk_imported_as_alias_id", ondelete="CASCADE"
        ),
    )
    for column in ("submission_id", "alias_id"):
        op.create_index(f"ix_imported_as_{column}", "imported_as", [column])
