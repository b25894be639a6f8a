"""A throwaway PostgreSQL on loopback, from Debian's binaries or those on the path."""

import os
import secrets
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.harness.processes import eventually, free_port

_SEARCH_PATH = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
INITDB = shutil.which("initdb", path=_SEARCH_PATH)
_ACCOUNT = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root


class Postgres:
    def __init__(self, folder: Path, options: Sequence[str]) -> None:
        if INITDB is None:
            raise RuntimeError("PostgreSQL is not installed.")
        self._folder, self._port, password = folder, free_port(), secrets.token_hex(16)
        self._options = ["-c", "fsync=off", *options]
        self._address = f"postgres://mien:{password}@127.0.0.1:{self._port}"
        self.url = f"{self._address}/mien"
        (folder / "password").write_text(password)
        if _ACCOUNT:
            for path in (folder, folder / "password"):
                shutil.chown(path, _ACCOUNT)
        setup = "--username=mien --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --locale=C.UTF-8 --no-sync"
        subprocess.run(
            [INITDB, *setup.split(), "data"], cwd=folder, user=_ACCOUNT, check=True, stdout=subprocess.DEVNULL
        )

    def start(self) -> None:
        """Return once it accepts connections. After `stop` it has the same port and data."""
        program = Path(INITDB or "").with_name("postgres")
        command = [program, "-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", "", *self._options]
        with (self._folder / "log").open("w") as log:
            self._popen = subprocess.Popen(command, cwd=self._folder, user=_ACCOUNT, stdout=log, stderr=log)
        eventually(self._is_ready)

    def stop(self) -> None:
        """Cut off every client, and shut down."""
        self._popen.send_signal(signal.SIGINT)
        self._popen.wait()

    def create_database(self, name: str) -> str:
        with psycopg.connect(f"{self._address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._address}/{name}"

    def _is_ready(self) -> bool:
        log = (self._folder / "log").read_text()
        if self._popen.poll() is not None:
            raise RuntimeError(f"PostgreSQL ended:\n{log}")
        return "ready to accept connections" in log


@contextmanager
def postgres_server(*options: str) -> Iterator[Postgres]:
    with TemporaryDirectory(prefix="mien-postgres-") as folder:
        server = Postgres(Path(folder), options)
        server.start()
        try:
            server.create_database("mien")
            yield server
        finally:
            server.stop()
