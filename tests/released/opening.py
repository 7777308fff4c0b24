"""Restores a release's database, and serves it with today's code."""

import gzip
import json
import subprocess
from pathlib import Path

from grader.dispatch import Dispatcher
from grader.settings import Settings
from grader.web.service import Service
from tests.support import servers
from tests.support.campus import Campus
from tests.support.site import app_for

FOLDER = Path(__file__).parent / "0b271de"


def restore(url):
    """Fills the empty database at `url`, and gives what the release answered about it."""
    if url.startswith("sqlite:///"):
        content = gzip.decompress((FOLDER / "sqlite.db.gz").read_bytes())
        Path(url.removeprefix("sqlite:///")).write_bytes(content)
        return json.loads((FOLDER / "sqlite.json").read_text())
    dump = gzip.decompress((FOLDER / "postgresql.sql.gz").read_bytes())
    command = [servers.program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]
    subprocess.run(command, input=dump, check=True, stdout=subprocess.DEVNULL)
    return json.loads((FOLDER / "postgresql.json").read_text())


class ReleasedSite(Campus):
    """Adds nothing to the database that it is given."""

    def __init__(self, database, answers):
        self.database, self.answers, self._visitors = database, answers, {}
        self.service = Service(Settings(), database, Dispatcher(""), "https://testserver")
        self.app = app_for(self.service)
