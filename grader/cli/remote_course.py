"""A course on a server, for `push` and `pull`. No exercise's code runs on this machine."""

import os
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from grader.archives import Room, read_zip
from grader.cli.output import progress
from grader.errors import InputError, ServiceError
from grader.exchange.pushing import ExerciseOutline, Folders, PushReport, about
from grader.exercises.exercise import load_exercise
from grader.exercises.packing import pack_folder
from grader.lti.client import safe_url
from grader.text import one_line

_TOKEN = "GRADER_TOKEN"
_PULLED_ROOM = Room(files=50_000, mib=1024)
_PAUSE_SECONDS, _PATIENCE_SECONDS = 0.5, 900  # for each exercise


class RemoteCourse:
    def __init__(self, server: str, course: str) -> None:
        token = os.environ.get(_TOKEN, "").strip()
        if not token or not (token.isascii() and token.isprintable()):
            raise InputError(f"set {_TOKEN} to an API token from the course's Settings page")
        self._server = safe_url(server.rstrip("/"))
        self._client = httpx.Client(
            base_url=f"{self._server}/api/v1/courses/{quote(course, '')}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=300,
        )

    def _call(self, method: str, path: str, body: object = None) -> Any:
        try:
            response = self._client.request(method, path, json=body)
            answer = response.json()
            if response.is_success:
                return answer
            raise InputError(f"the server says: {one_line(answer['error']['message'])}")
        except httpx.HTTPError as error:
            raise ServiceError(f"{self._server} cannot be reached: {error}") from None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self._server} does not answer as this service does") from None

    def push(self, course_toml: str, folders: Folders, dry_run: bool, accept: bool) -> PushReport:
        outlines: dict[str, dict[str, ExerciseOutline]] = {slug: {} for slug in folders}
        for slug, own in folders.items():
            for name, path in own.items():
                with about(str(path)):
                    outlines[slug][name] = ExerciseOutline.of(load_exercise(path))
        exercises = {
            s: {name: vars(each) for name, each in own.items()} for s, own in outlines.items()
        }
        wishes = {"course_toml": course_toml, "dry_run": dry_run, "accept_problems": accept}
        return PushReport(**self._call("PUT", "/folder", wishes | {"exercises": exercises}))

    def have_checked(self, folders: Mapping[tuple[str, str], Path]) -> None:
        """`folders` are by assignment, and by the name in its set if it is one."""
        waiting = {}
        for (slug, name), path in folders.items():
            with about(str(path)):
                packed = b64encode(pack_folder(path)).decode()
                sent = {"assignment": slug, "name": name, "zip_base64": packed}
                if (staged := self._call("POST", "/folder/exercises", sent))["check"]:
                    waiting[path, staged["assignment"]] = staged["check"]
        with progress("Checking exercises on the server", len(waiting)) as advance:
            for (path, assignment), check in waiting.items():
                with about(str(path)):
                    self._await(f"/assignments/{quote(assignment, '')}/checks/{check}")
                advance()

    def _await(self, path: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (check := self._call("GET", path))["status"] == "queued":
            if time.monotonic() > deadline:
                raise InputError("no worker has finished its check: push again later")
            time.sleep(_PAUSE_SECONDS)
        if not check["is_built"]:
            first = check["findings"][0]["text"] if check["findings"] else check["error"]
            raise InputError(one_line(first))

    def pull(self) -> tuple[dict[str, bytes], list[str]]:
        answer = self._call("GET", "/folder")
        files = read_zip(b64decode(answer["zip_base64"]), _PULLED_ROOM)
        return {str(path): content for path, content in files.items()}, answer["remarks"]
