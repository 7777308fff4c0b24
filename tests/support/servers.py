"""A private PostgreSQL and Redis, by default on loopback, each behind a password of its own.

As a program, this runs the command in its arguments, with settings that name both.
"""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg
import pytest
import redis

INSTALL = "sudo apt-get install postgresql redis-server"


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (debian and str(debian[-1])) or pytest.skip(f"run: {INSTALL}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=90):
    """Waits for something to hold. The limit only ends a test that would otherwise hang."""
    deadline = time.monotonic() + seconds
    while True:
        started = time.monotonic()
        if result := condition():
            return result
        assert time.monotonic() < deadline, "it never happened"
        # A costly look is repeated less often, so that it leaves the cores to what it waits for.
        time.sleep(min(0.5, max(0.05, 9 * (time.monotonic() - started))))


class Server:
    stop_signal, crash_signal = signal.SIGTERM, signal.SIGKILL

    def __init__(self, address):
        self.address = address
        self.port, self.password = free_port(), secrets.token_hex(8)
        self.folder = Path(tempfile.mkdtemp(prefix="grader-test-"))
        self.options = {
            "cwd": self.folder,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }

    def start(self):
        self.process = subprocess.Popen(self.command, **self.options)
        eventually(self._is_up)

    def _is_up(self):
        assert self.process.poll() is None, f"{self.command[0]} did not start"
        try:
            self.connect().close()
        except (psycopg.OperationalError, redis.RedisError):
            return False
        return True

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def crash(self):
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class PostgreSQL(Server):
    stop_signal = signal.SIGINT  # does not wait for clients to leave
    crash_signal = signal.SIGQUIT  # writes nothing more, and must recover from its log

    def __init__(self, durable=False, address="127.0.0.1"):
        initdb, postgres = program("initdb"), program("postgres")
        super().__init__(address)
        self._numbers, self._discarded = itertools.count(), set()
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.options["user"] = "nobody"
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "nobody")
        setup = "-D data -U grader --pwfile=password --auth-host=scram-sha-256 --auth-local=trust"
        setup += " -E UTF8 --no-locale --no-sync"
        subprocess.run([initdb, *setup.split()], check=True, **self.options)
        with (self.folder / "data/pg_hba.conf").open("a") as rules:
            rules.write(f"host all all {address}/24 scram-sha-256\n")
        # Tests crash the server and never the machine, so nothing needs to reach the disk.
        options = f"-D data -h {address} -p {self.port} -c fsync={'on' if durable else 'off'} -k"
        self.command = [postgres, *options.split(), self.folder]
        if not durable:  # it would visit the database of every past test, once a minute
            self.command += ["-c", "autovacuum=off"]

    def url(self, name):
        return f"postgresql://grader:{self.password}@{self.address}:{self.port}/{name}"

    def connect(self):
        return psycopg.connect(self.url("postgres"), autocommit=True)

    def new_database(self, like="template1"):
        name = f"test{next(self._numbers)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like}")
        return self.url(name)

    def discard(self, url):
        """Else a run leaves gigabytes, and ends with a long wait while they are deleted.

        A database that some thread still listens to is left for a later call.
        """
        self._discarded.add(url.rpartition("/")[2])
        with self.connect() as connection:
            in_use = {name for [name] in connection.execute("SELECT datname FROM pg_stat_activity")}
            for name in self._discarded - in_use:
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        self._discarded &= in_use


class Redis(Server):
    def __init__(self, address="127.0.0.1"):
        server = program("redis-server")
        super().__init__(address)
        arguments = f"--bind {address} --port {self.port} --requirepass {self.password} --save"
        self.command = [server, *arguments.split(), ""]
        self.url = f"redis://:{self.password}@{address}:{self.port}/0"

    def connect(self):
        client = redis.Redis.from_url(self.url, retry=None)
        client.ping()
        return client


if __name__ == "__main__":
    with PostgreSQL(durable=True) as database, Redis() as broker:
        urls = {"GRADER_DATABASE_URL": database.new_database(), "GRADER_BROKER_URL": broker.url}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | urls).returncode)
