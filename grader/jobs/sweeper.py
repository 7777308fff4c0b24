"""Announces work that no message stands for: a lost message, a lapsed lease, a try that is due."""

from collections.abc import Collection

from grader.dispatch import Dispatcher
from grader.jobs import leases
from grader.store.database import Database

SWEEP_SECONDS = 2


def sweep(
    database: Database, dispatcher: Dispatcher, slots: int, without: Collection[str] = ()
) -> None:
    """Each worker does this for its own `slots`, so there is no scheduler to keep alive."""
    if due := leases.due_for_a_slot(database, most=slots, without=without):
        dispatcher.announce(due)
