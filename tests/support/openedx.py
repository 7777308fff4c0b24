"""Runs `tests/openedx/server.py`, and carries a browser between it and the service."""

import contextlib
import html
import socket
import subprocess
import threading

import httpx
import pytest
import uvicorn

from tests.support.campus import field
from tests.support.samples import ROOT
from tests.support.servers import eventually, free_port

ENVIRONMENT = ROOT / ".venv/openedx"


class OpenEdx:
    """It stands where the stand-in does in a `Campus`."""

    def __init__(self, url):
        self._http = httpx.Client(base_url=url, timeout=90)

    def is_up(self):
        with contextlib.suppress(httpx.TransportError):
            return self._http.get("/registration").is_success
        return False

    @property
    def facts(self):
        return self._http.get("/registration").json()

    def click(self, user, link="the only one"):
        """The parameters of a login. Without a link, it is for deep linking."""
        message_type = "LtiResourceLinkRequest" if link else "LtiDeepLinkingRequest"
        sent_to = self._http.get(f"/click/{user}/{message_type}").headers["location"]
        return dict(httpx.URL(sent_to).params)

    def authorise(self, asked):
        form = self._http.get(self.facts["login_url"], params=asked).raise_for_status()
        return {name: html.unescape(field(form, name)) for name in ("id_token", "state")}

    def linked(self, fields, return_url):
        self._http.post(return_url, data=fields).raise_for_status()

    def gradebook(self):
        return self._http.get("/gradebook").json()

    def close(self):
        self._http.close()


@contextlib.contextmanager
def _listening(app):
    """The platform fetches the service's keys itself, so they must be on a port."""
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def running_open_edx(site, folder):
    if not (ENVIRONMENT / "installed").exists():
        pytest.skip("run: make .venv/openedx/installed")
    port, script = free_port(), ROOT / "tests/openedx/server.py"
    with (
        _listening(site.app) as tool,
        contextlib.closing(OpenEdx(f"http://127.0.0.1:{port}")) as platform,
    ):
        arguments = [script, str(port), site.service.url, f"{tool}/lti/keys"]
        process = subprocess.Popen([ENVIRONMENT / "bin/python", *arguments], cwd=folder)
        try:
            eventually(lambda: process.poll() is not None or platform.is_up(), 300)
            assert process.poll() is None, "Open edX did not start"
            yield platform
        finally:
            process.terminate()
            process.wait()
