"""For statements that are built once, and get their values each time that they run.

SQLAlchemy takes longer to build a statement than the database takes to run it. So those that every
submission needs are constants. Their text stays the same too, so PostgreSQL plans each only once.
"""

from collections.abc import Collection
from typing import Any, Generic, TypeVarTuple

from sqlalchemy import Result, Select, bindparam
from sqlalchemy.orm import QueryableAttribute, Session
from sqlalchemy.types import TypeEngine

from grader.store.database import among

_Columns = TypeVarTuple("_Columns")


def given(name: str, type_: type[TypeEngine[Any]] | None = None) -> Any:
    """Stands for the value that is passed under this name. Beside a column, it takes its type."""
    return bindparam(name, type_=type_)


def given_few(name: str) -> Any:
    """The same for a list, in `in_`. Both databases limit its length, to some 30,000."""
    return bindparam(name, expanding=True)


class ByIds(Generic[*_Columns]):
    """A query that can be narrowed to the rows whose `column` has one of some ids."""

    def __init__(self, query: Select[*_Columns], column: QueryableAttribute[int]) -> None:
        self._for_all, self._column = query, column
        self._for_one = query.where(column == given("only_id"))

    def rows(
        self, session: Session, ids: Collection[int] | None, **values: object
    ) -> Result[*_Columns]:
        """For a query of plain columns, which are read faster without the ORM. None is all ids."""
        return session.connection().execute(*self._narrowed(ids, values))

    def objects(
        self, session: Session, ids: Collection[int] | None, **values: object
    ) -> Result[*_Columns]:
        return session.execute(*self._narrowed(ids, values))

    def _narrowed(
        self, ids: Collection[int] | None, values: dict[str, object]
    ) -> tuple[Select[*_Columns], dict[str, object]]:
        if ids is None:
            return self._for_all, values
        if len(ids) == 1:
            return self._for_one, values | {"only_id": next(iter(ids))}
        return self._for_all.where(among(self._column, ids)), values
