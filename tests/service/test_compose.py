"""docker-compose.yml, as far as it can be tried without a Docker engine."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from sqlalchemy import make_url

from tests.support.samples import RIGHT, ROOT
from tests.support.servers import eventually, free_port

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


@pytest.mark.parametrize("name", SERVICES)
def test_no_service_has_a_privilege_and_only_the_web_has_a_port(name):
    service = SERVICES[name]
    addresses = ["127.0.0.1:"] if name == "web" else []
    assert [port[:10] for port in service.get("ports", [])] == addresses
    assert not {"privileged", "cap_add", "pid", "container_name"} & service.keys()
    assert service["cap_drop"] == ["ALL"]
    assert "docker.sock" not in json.dumps(service)
    user = re.search(r"(?m)^USER (\w+)", DOCKERFILE)[1] if "build" in service else service["user"]
    assert user not in ("root", "0")
    assert ("healthcheck" in service) == ("restart" in service)


@pytest.mark.slow
def test_compose_accepts_the_file():
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(command[0]) or subprocess.run([*command, "version"]).returncode:
        pytest.skip("run: micromamba install --channel conda-forge docker-compose")
    options = "--profile cli config --format json".split()  # noqa: SIM905
    done = subprocess.run([*command, *options], cwd=ROOT, capture_output=True, check=True)
    assert json.loads(done.stdout)["services"].keys() == SERVICES.keys()


@pytest.mark.slow
def test_the_same_commands_work_natively(grader, postgresql, redis, suite_cache):
    """Only the addresses differ: the socket's folder, Redis's host, and where the web listens."""
    grader.launch = subprocess.Popen
    settings = SERVICES["worker"]["environment"]
    name = make_url(postgresql.new_database()).database
    places = {"host": str(postgresql.folder), "port": str(postgresql.port)}
    url = make_url(settings["GRADER_DATABASE_URL"]).set(database=name, query=places)
    grader.env |= settings | {"GRADER_DATABASE_URL": str(url), "GRADER_BROKER_URL": redis.url}
    grader.env["GRADER_CACHE_DIR"] = str(suite_cache)
    grader.env["GRADER_PUBLIC_URL"], port = "", str(free_port())
    probe = [word.replace("8000", port) for word in SERVICES["web"]["healthcheck"]["test"][2:]]
    serve = [word.replace("0.0.0.0", "127.0.0.1") for word in SERVICES["web"]["command"]]
    assert 'ENTRYPOINT ["grader"]' in DOCKERFILE

    grader(*SERVICES["migrate"]["command"])
    with (
        grader.running(*SERVICES["worker"]["command"]),
        grader.running(*SERVICES["worker"]["command"]),
        grader.running(*serve, "--port", port),
    ):
        eventually(
            lambda: not subprocess.run([sys.executable, *probe], capture_output=True).returncode
        )
        grader(*SERVICES["worker"]["healthcheck"]["test"][2:])
        grader("assign", "cs101/week3", "hidato")
        [result] = grader.json("submit", "cs101/week3", grader.write("s1.py", RIGHT), "--wait")
    assert result["score"] == 10
