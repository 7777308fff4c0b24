"""For load balancers and monitors. Nothing here says anything about a person or a course."""

from collections.abc import Iterator
from itertools import accumulate

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from sqlalchemy.orm import Session

from grader.errors import ServiceError
from grader.jobs import leases
from grader.judging.verdict import Status
from grader.lti import outbox
from grader.store import room, schema, tallies
from grader.store.failures import SqlBugError
from grader.web.service import service_of

router = APIRouter(default_response_class=PlainTextResponse)


@router.get("/healthz")
async def alive() -> str:
    return "ok\n"


@router.get("/readyz")
def ready(request: Request) -> Response:
    """The broker plays no part: submitting works without it, so this server must stay in use."""
    database = service_of(request).database
    try:
        with database.reading() as session:
            schema.require_known(session.connection())
        if not room.in_database(database):
            return PlainTextResponse("the database's disk is full\n", 503)
    except (ServiceError, SqlBugError):  # the second, if it has no tables, as during a restore
        return PlainTextResponse("the database is down, or has a newer schema\n", 503)
    if not room.for_temporary_files():
        return PlainTextResponse("the disk for temporary files is full\n", 503)
    return PlainTextResponse("ok\n")


@router.get("/metrics")
def metrics(request: Request) -> Response:
    with service_of(request).database.reading() as session:
        return Response(generate_latest(_Figures(session)), media_type=CONTENT_TYPE_LATEST)


class _Figures(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session

    def collect(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("grader_queue_depth", "Open jobs.", labels=["lane"])
        age = GaugeMetricFamily("grader_queue_age_seconds", "The oldest's age.", labels=["lane"])
        for lane, (number, seconds) in leases.lanes(self._session).items():
            depth.add_metric([lane], number)
            age.add_metric([lane], seconds)
        yield from (depth, age)

        scores = GaugeMetricFamily("grader_undelivered_scores", "For gradebooks.", labels=["state"])
        undelivered = outbox.census(self._session)
        for state in ("waiting", "refused"):
            scores.add_metric([state], undelivered[state])
        yield scores

        counted = tallies.read(self._session)
        for name, meaning, label, values in (
            ("verdicts", "Jobs that have ended.", "status", tuple(Status)),
            ("failures", "Tries that failed.", "cause", tuple(leases.Trouble)),
        ):
            family = CounterMetricFamily(f"grader_{name}", meaning, labels=[label])
            for value in values:
                family.add_metric([value], counted.get(f"{name}.{value}", 0))
            yield family

        limits = tallies.LATENCY_BUCKETS
        totals = accumulate(counted.get(f"latency.{limit}", 0) for limit in limits)
        yield HistogramMetricFamily(
            "grader_latency_seconds",
            "From a live submission to its verdict.",
            list(zip(map(floatToGoString, limits), totals, strict=True)),
            counted.get("latency.sum", 0),
        )
