"""Chunks parked in a file, so that a long video needs no more memory than a short one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgpack


@dataclass(frozen=True, slots=True)
class Spool:
    path: Path

    def write(self, chunks: Iterable[bytes]) -> None:
        with self.path.open("wb") as file:
            file.writelines(map(msgpack.packb, chunks))

    def __iter__(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from msgpack.Unpacker(file)
