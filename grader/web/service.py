"""What every request shares."""

import logging
from dataclasses import dataclass
from functools import cached_property

from fastapi import Request

from grader.courses.submitting import Receipt
from grader.dispatch import Dispatcher
from grader.lti.client import PlatformClient
from grader.settings import Settings
from grader.store.database import Database
from grader.web.waiting import WaitingRoom

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    dispatcher: Dispatcher
    own_url: str  # where this process listens

    @property
    def url(self) -> str:
        """For links that leave the browser. Never from a request, whose Host anyone can choose."""
        return self.settings.public_url.rstrip("/") or self.own_url

    @cached_property
    def caller(self) -> PlatformClient:
        return PlatformClient(self.database)

    @cached_property
    def waiting_room(self) -> WaitingRoom:
        return WaitingRoom(self.database)

    def received(self, receipt: Receipt) -> None:
        """Once a submission is committed."""
        if receipt.queued:
            self.dispatcher.announce_soon()
        if not receipt.repeated:
            log.info(
                "received", extra={"submissions": [receipt.submission_id], "job": receipt.job_id}
            )

    def link(self, secret: str) -> str:
        return f"{self.url}/sign-in/{secret}"


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
