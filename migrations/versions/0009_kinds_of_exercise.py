"""No table changes. An exercise may now grade a class or a program, and have data files.

An older worker could not read such an exercise. It sees this number, and leaves the jobs alone.
"""

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    pass
