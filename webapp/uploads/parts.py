"""Stored parts, read as one file. A storage cannot append, and joining the parts would need the room twice."""

from bisect import bisect_right
from collections.abc import Sequence
from io import SEEK_CUR, SEEK_END, SEEK_SET, RawIOBase
from typing import TYPE_CHECKING

from django.core.files.storage import default_storage

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class JoinedParts(RawIOBase):
    def __init__(self, parts: Sequence[tuple[int, str]], size_bytes: int) -> None:
        """`parts` are the offset and the storage's name of each, in order."""
        self._parts = parts
        self._size_bytes = size_bytes
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = SEEK_SET) -> int:
        origin = {SEEK_SET: 0, SEEK_CUR: self._position, SEEK_END: self._size_bytes}[whence]
        if origin + offset < 0:
            raise OSError("A position before the start of the file was asked for.")
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self._position >= self._size_bytes:
            return 0
        offset, name = self._parts[bisect_right(self._parts, self._position, key=lambda part: part[0]) - 1]
        view = memoryview(buffer)
        with default_storage.open(name) as part:
            part.seek(self._position - offset)
            data = part.read(len(view))
        view[: len(data)] = data
        self._position += len(data)
        return len(data)
