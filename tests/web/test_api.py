"""The API, in this process and against the real server."""

import base64
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

from grader.jobs.pool import LocalPool
from grader.sandbox.protocol import Tier
from grader.store.models import AuditEntry, Source, Submission
from tests.support.browser import serving
from tests.support.samples import DOUBLE, ROOT
from tests.support.site import API, WRONG

SUBMIT = f"{API}/submissions"
# These would close the assignment that the others are tried on.
RUNNING_THE_COURSE = r"/(settings|people|folder|extensions|overrides|comments)|/{assignment}$"
SCHEMATHESIS = f"""
hooks = "{Path(__file__).with_name("schemathesis_hooks.py")}"

# Real names, so that it gets past the guards. With these left free it only meets 404.
[parameters]
course = "cs"
assignment = "double"

[phases.stateful.generation]
max-examples = 5
"""


@pytest.mark.slow
def test_a_submission_is_waited_for_or_fetched(site):
    program, content = site.program(), DOUBLE.encode("utf-16")
    first = program.post(SUBMIT, json={"student": "ANN@example.org", "source": WRONG})
    assert (first.status_code, first.json()["status"], first.json()["student"]) == (
        201,
        "queued",
        "ann",
    )
    with LocalPool(site.database, Tier.LANDLOCK, 1, 30):
        verdict = program.get(first.headers["location"], params={"wait": 30, "lang": "nl"}).json()
        body = {"student": "newcomer", "content_base64": base64.b64encode(content).decode()}
        assert program.post(SUBMIT, json=body, params={"wait": 30}).json()["score"] == 10
    [function] = verdict["functions"]
    assert function["counterexample"] == {"call": "double(1)", "expected": "2", "got": "1"}
    assert "antwoord" in function["problem"]["text"] and content in site.all(Source.content)


def test_a_key_makes_one_submission_whatever_comes_between(site):
    program = site.program()

    def send(key, source=WRONG):
        body = {"student": "ann", "source": source}
        return program.post(SUBMIT, json=body, headers={"Idempotency-Key": key})

    with ThreadPoolExecutor(4) as threads:
        assert sorted(r.status_code for r in threads.map(send, "aaaa")) == [200, 200, 200, 201]
    send("b", DOUBLE)
    site.set(closes_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert (send("a").json()["id"], len(site.all(Submission.id))) == (1, 2)
    assert send("a", DOUBLE).json()["error"]["code"] == "key_reused"
    assert send("c").json()["error"]["code"] == "closed"


def test_a_cursor_skips_and_repeats_nobody_while_the_class_grows(site):
    program, seen, cursor = site.program(), [], "0"
    for newcomer in "abcdefgh":
        page = program.get(f"{API}/results", params={"cursor": cursor, "limit": 2}).json()
        seen += [(result["student"], result["status"]) for result in page["results"]]
        if not seen[2:]:
            for name in (newcomer, newcomer * 2):
                program.post(SUBMIT, json={"student": name, "source": WRONG})
        elif not page["next_cursor"]:
            break
        cursor = page["next_cursor"] or "2"
    assert seen == [
        ("ann", "not_submitted"),
        ("bob", "not_submitted"),
        ("a", "queued"),
        ("aa", "queued"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "path", "content", "status", "code"),
    [
        ("POST", SUBMIT, b"{", 422, "invalid"),
        ("POST", SUBMIT, b'{"student": "ann"}', 422, "invalid"),
        ("POST", SUBMIT, b'{"student": "ann", "source": " "}', 422, "empty"),
        ("POST", SUBMIT, b'{"student": "\\u0000", "source": ""}', 422, "invalid"),
        ("POST", SUBMIT, b'{"student": "ann", "content_base64": "def f(): pass"}', 422, "invalid"),
        (
            "POST",
            SUBMIT,
            b'{"student": "ann", "source": "%s"}' % (b"#" * (2**23 + 1)),
            413,
            "too_large",
        ),
        ("POST", SUBMIT, iter([b" " * 2**20] * 13), 413, "too_large"),
        ("GET", f"{SUBMIT}/7", b"", 404, "not_found"),
        ("GET", "/api/v1/nowhere", b"", 404, "not_found"),
        ("PUT", SUBMIT, b"", 405, "method_not_allowed"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_errors_have_one_shape(lite, method, path, content, status, code):
    headers = {"Content-Type": "application/json"}
    response = lite.program().request(method, path, content=content, headers=headers)
    error = response.json()["error"]
    assert (response.status_code, error["code"], list(error)) == (status, code, ["code", "message"])


@pytest.mark.slow
def test_an_oversized_body_is_refused_before_it_is_sent(grader):
    with (
        serving(grader) as (url, _),
        socket.create_connection(("127.0.0.1", httpx.URL(url).port), 60) as line,
    ):
        line.sendall(b"POST /sign-in HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999\r\n\r\n")
        assert line.recv(12) == b"HTTP/1.1 413"


def fuzz(site, database_url, grader, *selection):
    site.hand_in("ann", WRONG)
    token = site.program().headers["Authorization"]
    grader.env["GRADER_DATABASE_URL"] = database_url
    grader.write("schemathesis.toml", SCHEMATHESIS)
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = f"--checks {checks} --max-examples 20 --seed 1 --generation-database none"
    # Hypothesis keeps its tables of Unicode there, and takes seconds to work them out.
    env = os.environ | {"HYPOTHESIS_STORAGE_DIRECTORY": str(ROOT / ".hypothesis")}
    with serving(grader) as (url, _):
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{url}/api/v1/openapi.json",
        ]
        command += [*options.split(), *selection, "--header", f"Authorization: {token}"]
        done = subprocess.run(command, cwd=grader.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)  # it refuses the most
def test_schemathesis_breaks_no_route_that_runs_the_course(site, database_url, grader):
    fuzz(site, database_url, grader, "--include-path-regex", RUNNING_THE_COURSE)
    assert len(site.all(AuditEntry.id)) > 5


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(site, database_url, grader):
    fuzz(site, database_url, grader, "--exclude-path-regex", RUNNING_THE_COURSE)
    assert len(site.all(Submission.id)) > 5
