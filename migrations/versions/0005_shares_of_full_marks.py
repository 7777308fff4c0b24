"""The full marks that an override, and each score that a regrade moved, are a share of."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_FULL_MARKS = """
    SELECT v.max_score FROM rounds r JOIN exercise_versions v ON v.hash = r.exercise_hash
"""


def upgrade() -> None:
    op.add_column("overrides", sa.Column("out_of", sa.Double))
    op.add_column("overrides", sa.Column("round_id", sa.Integer))
    op.add_column("audit_entries", sa.Column("max_before", sa.Double))
    op.add_column("audit_entries", sa.Column("max_after", sa.Double))

    # An override keeps the share that it has today, and at most full marks.
    op.execute(f"""
        UPDATE overrides SET out_of = (
            {_FULL_MARKS} JOIN assignments a ON a.round_id = r.id
            WHERE a.id = overrides.assignment_id
        )
    """)
    op.execute("UPDATE overrides SET out_of = score WHERE score > out_of")
    # It kept its points through the regrades since it was given, so undoing those must too.
    op.execute("""
        UPDATE overrides SET round_id = (
            SELECT g.replaced_round_id FROM regrades g
            WHERE g.assignment_id = overrides.assignment_id
            AND g.state IN ('APPLIED', 'UNDOING') AND g.decided_at > (
                SELECT max(e.created_at) FROM audit_entries e
                WHERE e.assignment_id = overrides.assignment_id
                AND e.person_id = overrides.person_id AND substr(e.what, 1, 8) = 'Override'
            )
            ORDER BY g.decided_at LIMIT 1
        )
    """)

    for column, if_applied, if_undone in (
        ("max_before", "replaced_round_id", "round_id"),
        ("max_after", "round_id", "replaced_round_id"),
    ):
        op.execute(f"""
            UPDATE audit_entries SET {column} = (
                {_FULL_MARKS} JOIN regrades g ON g.id = audit_entries.regrade_id
                WHERE r.id = CASE WHEN audit_entries.what LIKE '%undone'
                    THEN g.{if_undone} ELSE g.{if_applied} END
            )
            WHERE regrade_id IS NOT NULL
        """)
