"""Makes the databases in this folder, with the code of a release. README.md says how to run it.

`grader` and `tests.support` are the release's here, so this file follows no later change to them.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import func, select, text

from grader.courses import credentials, people, submitting
from grader.courses.assignments import assign, find_assignment, find_course, parse_address
from grader.courses.behaviour import groups
from grader.courses.results import result_json, results
from grader.exercises.building import build_suite
from grader.language import Language
from grader.sandbox.launcher import Sandbox
from grader.store import schema
from grader.store.database import Database
from grader.store.models import Assignment, Base, Check, Regrade, Submission
from tests.support import servers
from tests.support.campus import Campus
from tests.support.samples import DOUBLE, exercise_of, zipped
from tests.support.site import EXERCISE, WRONG

RELEASE, SCHEMA = "0b271de", "0002"
PLATFORM = "https://platform.invalid"
SIZES = "/courses/cs/assignments/sizes"
ADDRESS = parse_address("cs/sizes")

MANIFEST = """
    [functions.size]
    points = 4
    names = { nl = "grootte" }
    forbid = ["abs"]

    [functions.distance]
    points = 6
    uses = ["size"]
"""
REFERENCE = '''\
def size(n):
    """
    >>> size(3)
    3
    """
    return max(n, -n)


def distance(a, b):
    return size(a - b)
'''
CASES = """
    @cases("size")
    def small_numbers(rng):
        return {numbers}

    @cases("distance")
    def pairs(rng):
        return [(a, b) for a in range(-1, 3) for b in range(-1, 3)]

    @cases("distance", hidden=True)
    def far_apart(rng):
        return [(40, 2), (-3, 30)]
"""
MISTAKES = """
    @mistake("size", en="A size is never negative.", nl="Een grootte is nooit negatief.")
    def keeps_the_sign(n):
        return n
"""
DISTANCE = "\n\ndef distance(a, b):\n    return size(a - b)\n"
KEEPS_THE_SIGN = "def size(n):\n    return n\n" + DISTANCE
ONLY_SMALL = "def size(n):\n    return max(n, -n) % 100\n" + DISTANCE
ENDLESS = "def size(n):\n    while True:\n        pass\n" + DISTANCE
FORBIDDEN = "def size(n):\n    print(n)\n    return abs(n)\n"
RAISES = "def grootte(n):\n    return [n][1]\n\n\ndef distance(a, b):\n    return a - b\n"
NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 5,
    "metadata": {},
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Sizes"]},
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": ["%time 1\n", REFERENCE]},
    ],
}
ATTEMPTS = [  # who, the file, and the day of March 2026: it is due on the 10th
    ("ann", "sizes.py", KEEPS_THE_SIGN, 2),
    ("ann", "sizes.py", REFERENCE, 3),
    ("bob", "sizes.py", KEEPS_THE_SIGN + "# Bob's\n", 4),
    ("endless", "sizes.py", ENDLESS, 5),
    ("syntax", "sizes.py", "def size(n)\n    return n\n", 5),
    ("notebook", "sizes.ipynb", json.dumps(NOTEBOOK), 6),
    ("small", "sizes.py", ONLY_SMALL, 7),
    ("forbidden", "sizes.py", FORBIDDEN, 8),
    ("raises", "sizes.py", RAISES, 8),
    ("late", "sizes.py", REFERENCE + "# late\n", 12),
    ("extended", "sizes.py", REFERENCE + "# extended\n", 12),
]


def sizes(numbers):
    return exercise_of(MANIFEST, REFERENCE, CASES.format(numbers=numbers), mistakes=MISTAKES)


def newest(site, table):
    return max(site.all(table.id))


def regrade(site, work, exercise, **how):
    prof = site["prof"]
    prof.form(f"{work}/exercise", {"zip": ("exercise.zip", zipped(exercise.files))})
    site.check()
    prof.form(f"{work}/regrades", check=newest(site, Check))
    site.grade()
    prof.form(f"{work}/regrades/{newest(site, Regrade)}", decision="apply", **how)
    site.grade()


def teach_sizes(site, sandbox):
    """Verdicts of each kind, a regrade that lowers nobody, and all that staff add."""
    first, prof = sizes("range(-5, 6)"), site["prof"]
    assign(site.database, ADDRESS, first, build_suite(sandbox, first))
    terms = {"due_time": "2026-03-10T23:59", "late_penalty": "10"}
    prof.form(f"{SIZES}/settings", title="Sizes", published="on", **terms)
    for name, filename, code, day in ATTEMPTS:
        with site.database.writing() as session:
            assignment = find_assignment(session, ADDRESS)
            member = people.find_or_enrol(session, assignment.course_id, name)
            moment = datetime(2026, 3, day, 12, tzinfo=UTC)
            submitting.hand_in(session, assignment, member, filename, code.encode(), moment)
    site.grade()
    regrade(site, SIZES, sizes("[*range(-5, 6), 100, -250]"), never_lower="on")

    def page_of(name):
        return f"{SIZES}/students/{site.id(name)}"

    prof.form(f"{page_of('raises')}/override", score="2.5", reason="Explained it aloud")
    prof.form(f"{page_of('extended')}/extension", extra_days="3", extra_attempts="1")
    first_attempt = min(site.all(Submission.id))
    site["ta"].form(
        f"{page_of('ann')}/comments", attempt=first_attempt, line="2", comment="Look at this line."
    )
    [group] = [
        each
        for each in groups(list(results(site.database, ADDRESS)))
        if each.function == "size" and "bob" in [result.student for result, _ in each.members]
    ]
    with site.database.reading() as session:
        round_id = find_assignment(session, ADDRESS).round_id
    place = {"function": "size", "group": group.key, "round": round_id}
    prof.form(f"{SIZES}/review", comment="Try a negative number.", **place)


def teach_double(site):
    """An imported archive, a plain regrade that lowers a score, and held results."""
    work, prof = "/courses/cs/assignments/double", site["prof"]
    archive = {
        "examplezoe_4821_99310_double.py": DOUBLE,
        "samplesam_LATE_4822_99311_double.py": "def double(n):\n    return 2 * n % 100\n",
    }
    prof.form(f"{work}/gradebook/archive", {"archive": ("submissions.zip", zipped(archive))})
    site.hand_in("bob", WRONG)
    wider = {"cases.py": EXERCISE.files["cases.py"].replace("range(10)", "range(0, 90, 10)")}
    regrade(site, work, type(EXERCISE)(EXERCISE.files | wider))
    prof.form(f"{work}/settings", title="Double", published="on", held="on")


def leave_a_draft(site):
    """Its exercise is in place, though a constant answer earns full marks."""
    cases = '@cases("double")\ndef only_zero(rng):\n    return [0]\n'
    weak = exercise_of("[functions.double]\npoints = 10", DOUBLE, cases)
    upload = {"zip": ("exercise.zip", zipped(weak.files))}
    site["prof"].form("/courses/cs/new", upload, title="Draft", short_name="draft")
    site.check()


def join_strangers(site):
    """Each roster's `ID` column only numbers its rows, and the release takes it for student ids."""
    rosters = {
        ("cs", "prof"): ["Alpha Example", "Beta Example"],
        ("other", "stranger"): ["Gamma Sample", "Delta Sample"],
    }
    for (course, teacher), names in rosters.items():
        rows = [
            f"{number},{name},{name.split()[0].lower()}@example.org"
            for number, name in enumerate(names, 1)
        ]
        sheet = "\n".join(["ID,Name,Email", *rows]).encode()
        site[teacher].form(f"/courses/{course}/people/roster", {"roster": ("form.csv", sheet)})
        for number, name in enumerate(names, 1):
            code = f"# {name}\n{DOUBLE if course == 'cs' else WRONG}"
            site[str(number)].form(f"/courses/{course}/assignments/double", code=code)
    site.grade()


def link_a_platform(site):
    with site.platform:
        site.register()
        site.pick()
        site.send("ann", DOUBLE)
        site.send("bob", WRONG)
        assert site.deliver() == {"ann": 10, "bob": 0}
    # Nothing that opens this database may call the port that the stand-in happened to have.
    addresses = {
        "platforms": ("issuer", "login_url", "token_url", "keys_url"),
        "identities": ("issuer",),
        "contexts": ("roster_url",),
        "links": ("column_url",),
    }
    with site.database.writing() as session:
        for table, columns in addresses.items():
            for column in columns:
                change = text(f"UPDATE {table} SET {column} = replace({column}, :old, :new)")
                session.execute(change, {"old": site.platform.url, "new": PLATFORM})


def answers_of(site):
    """What the release says of its own database, and the secrets that open it."""
    owner, ann = site.id("prof"), site.id("ann")
    signed_in = site["ann"].cookies["grader_session"]
    with site.database.writing() as session:
        course_id = find_course(session, "cs").id
        token = credentials.issue_token(session, owner, course_id, "Gradebook script")
        link = credentials.issue_link(session, ann, course_id)
    with site.database.reading() as session:
        addresses = [f"{a.course.slug}/{a.slug}" for a in session.scalars(select(Assignment))]
        rows = {
            name: session.scalar(select(func.count()).select_from(table))
            for name, table in Base.metadata.tables.items()
        }
    return {
        "token": token,
        "link": link,
        "session": signed_in,
        "rows": rows,
        "results": {
            address: [
                result_json(result, Language.EN)
                for result in results(site.database, parse_address(address))
            ]
            for address in sorted(addresses)
        },
    }


def fill(database, sandbox):
    site = Campus(database, build_suite(sandbox, EXERCISE), "canvas")
    teach_sizes(site, sandbox)
    teach_double(site)
    leave_a_draft(site)
    join_strangers(site)
    link_a_platform(site)
    return answers_of(site)


def save(folder, name, content, answers):
    (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))
    (folder / name).with_suffix(".json").write_text(json.dumps(answers, indent=1) + "\n")


def main():
    if schema.HEAD != SCHEMA:
        sys.exit(f"run this with the code of commit {RELEASE}")
    folder = Path(__file__).parent / RELEASE
    folder.mkdir(exist_ok=True)
    with Sandbox() as sandbox, tempfile.TemporaryDirectory() as scratch:
        with Database(f"sqlite:///{scratch}/live.db") as database:
            answers = fill(database, sandbox)
            database.back_up(copy := Path(scratch, "copy.db"))
        save(folder, "sqlite.db", copy.read_bytes(), answers)
        with servers.PostgreSQL() as server:
            with Database(url := server.new_database()) as database:
                answers = fill(database, sandbox)
            dump = subprocess.check_output([servers.program("pg_dump"), "--no-owner", url])
        save(folder, "postgresql.sql", dump, answers)


if __name__ == "__main__":
    main()
