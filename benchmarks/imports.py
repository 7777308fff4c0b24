"""The CPU that a roster of 20,000 people takes, from its file to the database, on SQLite.

Give the Python of another installation, and its time is measured too, for a ratio:

    python benchmarks/imports.py path/to/other/.venv/bin/python
"""

import subprocess
import sys
import tempfile
import time
from importlib import import_module

from grader.courses.assignments import create_course
from grader.store.database import Database

# By their first names, which every release knows.
roster = import_module("grader.courses.roster")
read_roster = import_module("grader.platforms.rosters").read_roster

SIZE = 19_999  # every release takes this many


def seconds() -> list[float]:
    """For a first import, and for the same file again."""
    rows = (f"r{n:07},Given{n} Family{n},student{n}@example.org\n" for n in range(SIZE))
    data = ("Student number,Name,Email\n" + "".join(rows)).encode()
    taken = []
    with tempfile.TemporaryDirectory() as folder, Database(f"sqlite:///{folder}/a.db") as database:
        with database.writing() as session:
            course = create_course(session, "large", "Large", "UTC")
        for _ in range(2):
            started = time.process_time()
            entries = read_roster(data).entries
            if hasattr(roster, "import_roster"):
                changes = roster.import_roster(database, course, entries, None).changes
            else:
                with database.writing() as session:
                    changes = roster.enrol(session, course, entries, None)
            assert changes.total() == SIZE
            taken.append(time.process_time() - started)
    return taken


def main() -> None:
    if sys.argv[1:] == ["--seconds"]:
        print(*seconds())
        return
    first, again = seconds()
    print(f"A roster of {SIZE:,}: {first:.1f} s of CPU, and {again:.1f} s when it comes again")
    for python in sys.argv[1:]:
        other = subprocess.check_output([python, __file__, "--seconds"], text=True).split()
        other_first, other_again = map(float, other)
        print(f"{python}: {other_first:.1f} s and {other_again:.1f} s")
        print(f"A first import takes {first / other_first:.1%} of that")


if __name__ == "__main__":
    main()
