"""A `Site` whose requests go to the real `grader serve`, on the same database."""

import contextlib
import re

import httpx

from grader.courses.assignments import find_course
from grader.people import credentials
from tests.support.browser import serving
from tests.support.site import Site

# Only ends a test that would otherwise hang.
_TIMEOUT_SECONDS = 600


class LiveSite(Site):
    def __init__(self, database, suite, url, clients):
        super().__init__(database, suite, url)
        self._clients = clients

    def client(self, **headers):
        client = httpx.Client(
            base_url=self.service.url,
            headers=headers,
            timeout=_TIMEOUT_SECONDS,
            limits=httpx.Limits(max_keepalive_connections=0),
            verify=False,  # there is no TLS, and loading the certificates takes long
        )
        return self._clients.enter_context(client)

    def browser(self, name):
        """Signed in. Its `csrf` belongs in every form."""
        client = self.client()
        client.post(self.link(name))
        client.csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/sign-in").text)[1]
        return client

    def program(self, course="cs"):
        owner = self.id("prof")
        with self.database.writing() as session:
            secret = credentials.issue_token(session, owner, find_course(session, course).id, "t")
        return self.client(Authorization=f"Bearer {secret}")


@contextlib.contextmanager
def live_site(grader, database, database_url, suite):
    """Without a broker in `grader.env`, the server also grades."""
    grader.env["GRADER_DATABASE_URL"] = database_url
    with serving(grader, "--concurrency", "1") as (url, _), contextlib.ExitStack() as clients:
        yield LiveSite(database, suite, url, clients)
