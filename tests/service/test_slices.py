"""Long writes in short transactions, on SQLite and on PostgreSQL."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, insert, select

from grader.store.database import Database
from grader.store.models import Course, Person
from grader.store.slices import write_in_slices


def add_people(session, names):
    session.execute(insert(Person), [{"name": name} for name in names])
    return len(names)


def test_every_item_is_written_once_and_in_order(database):
    names = [f"p{number}" for number in range(450)]
    sizes = write_in_slices(database, names, add_people, largest=150)
    assert sum(sizes) == 450 and max(sizes) <= 150
    with database.reading() as session:
        assert session.scalars(select(Person.name).order_by(Person.id)).all() == names
    assert write_in_slices(database, [], add_people) == []


def test_a_slice_that_fails_leaves_the_earlier_ones(database):
    def write(session, names):
        add_people(session, names)
        if "d" in names:
            raise LookupError

    with pytest.raises(LookupError):
        write_in_slices(database, "abcdef", write, largest=2)
    with database.reading() as session:
        assert sorted(session.scalars(select(Person.name))) == ["a", "b"]


@pytest.mark.slow
def test_a_writer_that_waits_goes_between_two_slices(database, database_url):
    lock = select(Course).with_for_update()
    with database.writing() as session:
        session.add(Course(slug="cs"))

    def people_written_before_my_turn():
        with other.writing() as session:
            session.scalar(lock)
            return session.scalar(select(func.count(Person.id)))

    def write(session, names):
        session.scalar(lock)
        turns.append(threads.submit(people_written_before_my_turn))
        time.sleep(0.55)  # by then SQLite's waiter sleeps its longest between two tries
        add_people(session, names)

    turns = []
    with Database(database_url) as other, ThreadPoolExecutor(3) as threads:
        write_in_slices(database, "abc", write, largest=1)
        assert [turn.result() for turn in turns] == [1, 2, 3]
