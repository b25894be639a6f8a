"""A run of readings, held by column, and its stored form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.timeline.layout import Cell, Column
from analysis.timeline.packing import pack, pack_integers, unpack, unpack_integers

VERSION = 1

Reading = tuple[Cell, ...]
"""What one frame means: a cell for each column of the layout."""


@dataclass(frozen=True, slots=True, eq=False)
class Readings:
    """Numbers that were not measured are NaN, and such text is empty."""

    columns: Sequence[Column]
    numbers: Mapping[str, NDArray[np.float64]]
    texts: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, columns: Sequence[Column], rows: Sequence[Reading]) -> Self:
        numbers, texts = {}, {}
        for position, column in enumerate(columns):
            cells = [row[position] for row in rows]
            if column.decimals is None:
                texts[column.name] = [str(cell or "") for cell in cells]
            else:
                numbers[column.name] = np.array(cells, np.float64)
        return cls(columns, numbers, texts)

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def times_s(self) -> NDArray[np.float64]:
        return self.numbers["time_s"]

    def encode(self) -> bytes:
        scaled = np.rint(np.array(list(self.numbers.values())) * _scales(self.columns))
        missing = ~np.isfinite(scaled)
        changes = np.diff(np.where(missing, 0, scaled), axis=1, prepend=0).astype(np.int64)
        content = {"changes": pack_integers(changes), "missing": np.packbits(missing).tobytes(), "texts": self.texts}
        return pack(VERSION, content)

    @classmethod
    def decode(cls, columns: Sequence[Column], chunk: bytes) -> Self:
        content = unpack(VERSION, chunk)
        names = [column.name for column in columns if column.decimals is not None]
        values = unpack_integers(content["changes"]).reshape(len(names), -1).cumsum(axis=1) / _scales(columns)
        missing = np.unpackbits(np.frombuffer(content["missing"], np.uint8), count=values.size)
        values[missing.reshape(values.shape) == 1] = np.nan
        return cls(columns, dict(zip(names, values, strict=True)), content["texts"])


def _scales(columns: Sequence[Column]) -> NDArray[np.float64]:
    return np.array([10.0**column.decimals for column in columns if column.decimals is not None])[:, np.newaxis]
