"""Strikes with each fault while workers hold a check, a help request, an amendment and a report.

    python -m tests.service.other_jobs

These are rare and short, so a fault at a random moment would hardly ever meet one. A trigger
therefore makes each wait just before it ends, until the fault has struck. It also notes every
ending that is committed. Each job must end once, and as it did in a first turn without a fault.
"""

import contextlib
import subprocess
import tempfile
from pathlib import Path

import psycopg
from sqlalchemy import func, select, text

from grader.courses import asking, uploads
from grader.courses.assignments import find_assignment, parse_address
from grader.courses.class_results import results
from grader.review.amendments import ask_for_amendment
from grader.review.copies import ask_for_report
from grader.store.models import (
    Amendment,
    Check,
    HelpRequest,
    Job,
    JobState,
    Regrade,
    RegradeState,
    SimilarityReport,
    SimilarPair,
    Submission,
)
from tests.service.faults import FAULTS, RESUMES_WITHIN, Rig
from tests.support import servers
from tests.support.command import Command
from tests.support.samples import DOUBLE, NO_ZERO, RIGHT, doubling, write_exercise, zipped
from tests.support.servers import eventually

ADDRESS = parse_address("cs/double")
KINDS = (Check, HelpRequest, Amendment, SimilarityReport)
# Two share a mistake, for the amendment, and enough other code for the report.
CLASS = [f"{NO_ZERO}{RIGHT}"] * 2 + [DOUBLE] * 6
GATE = 20  # an advisory lock that the service does not use
NOTE_ENDINGS = f"""
CREATE TABLE endings (kind text, id int);
CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_advisory_xact_lock_shared({GATE});
    INSERT INTO endings VALUES (TG_TABLE_NAME, NEW.id);
    RETURN NEW;
END $$;
""" + "".join(
    f"CREATE TRIGGER ending BEFORE UPDATE OF state ON {kind.__tablename__} FOR EACH ROW "
    "WHEN (NEW.state <> 'OPEN') EXECUTE FUNCTION note_ending();"
    for kind in KINDS
)


def ask_for_each(rig, hint):
    """In one transaction, since a job that waits at the gate may have locked the assignment."""
    mistaken = list(results(rig.database, ADDRESS))[:2]
    with rig.database.writing() as session:
        assignment = find_assignment(session, ADDRESS)
        person_id = session.scalar(select(func.min(Submission.person_id)))
        uploads.upload(session, assignment, zipped(doubling().files), None)
        asking.ask_to_run(session, assignment, person_id, False, NO_ZERO.encode(), None)
        ask_for_amendment(session, assignment, "double", mistaken, hint, None)
        ask_for_report(session, assignment)


def is_at_rest(rig):
    is_moving = rig.count(Regrade, Regrade.state != RegradeState.APPLIED)
    return not is_moving and not any(
        rig.count(kind, kind.state == JobState.OPEN) for kind in (*KINDS, Job)
    )


def turn(rig, number, fault):
    """Gives what came of the four jobs, and the tries that each took."""
    with contextlib.closing(psycopg.connect(rig.grader.env["GRADER_DATABASE_URL"])) as gate:
        gate.execute("SELECT pg_advisory_lock(%s)", [GATE])
        ask_for_each(rig, f"Hint {number}")
        eventually(lambda: all(rig.count(kind, kind.lease.is_not(None)) for kind in KINDS))
        if fault:
            fault(rig)
    # Twice, since the amendment may start its regrade between two of the looks.
    eventually(lambda: is_at_rest(rig) and is_at_rest(rig), RESUMES_WITHIN)
    with rig.database.reading() as session:
        jobs = [session.scalar(select(kind).order_by(kind.id.desc())) for kind in KINDS]
        endings = session.execute(text("SELECT kind, id FROM endings")).all()
        for job in jobs:
            name = job.__tablename__
            assert job.state is JobState.DONE, f"{name} {job.id} failed: {job.error}"
            assert endings.count((name, job.id)) == 1, f"{name} {job.id} did not end once"
        assert len(endings) == len(KINDS) * number, "an earlier job has ended again"
        assert rig.count(Regrade) == number, "an amendment did not lead to one regrade"
        pairs = session.execute(select(SimilarPair.one_id, SimilarPair.other_id)).all()
        assert pairs, "the report does not show the two who copied"
        check, request, _, report = jobs
        outcome = check.exercise_hash, check.findings, request.result, report.compared, pairs
        return outcome, [job.tries for job in jobs]


def run(rig):
    for number, source in enumerate(CLASS):
        body = {"student": f"s{number}", "source": f"{source}# {number}\n"}
        rig.call("POST", "/submissions", json=body)
    eventually(lambda: is_at_rest(rig))
    with rig.database.writing() as session:
        session.connection().exec_driver_sql(NOTE_ENDINGS)
    quiet, _ = turn(rig, 1, None)
    retried = 0
    for number, fault in enumerate(FAULTS, 2):
        outcome, tries = turn(rig, number, fault)
        assert outcome == quiet, f"after {fault.__name__}:\n{outcome}\n{quiet}"
        assert fault is not Rig.kill_workers or min(tries) > 1, "the fault missed a job"
        retried += sum(each > 1 for each in tries)
    return (
        f"a check, a help request, an amendment and a similarity report under each of "
        f"{len(FAULTS)} faults: all ended once, as in the quiet run; {retried} were tried again"
    )


def main():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        grader = Command(folder, folder / "cache", launch=subprocess.Popen)
        grader.env["GRADER_LEASE_SECONDS"] = "6"
        write_exercise(doubling(), folder / "double")
        postgresql, redis = map(stack.enter_context, (servers.PostgreSQL(), servers.Redis()))
        print(run(Rig(grader, postgresql, redis, stack, "double", "double")))


if __name__ == "__main__":
    main()
