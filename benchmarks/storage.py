"""How much the database grows in an hour at 30 frames a second, from a clip sent through the real socket."""

import sqlite3
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

from tests.harness.clips import frames_of, jpeg_of
from tests.harness.processes import serving
from tests.harness.socket_client import WebClient, frame, mark

_RATE = 30


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    frames = frames_of(parser.parse_args().clip)

    with TemporaryDirectory() as folder, serving(MIEN_DATA_DIR=folder) as server:
        client = WebClient(server.url)
        connection = client.connect(client.begin())
        before = _size_bytes(Path(folder))
        for index, pixels in enumerate(frames):
            connection.send([frame(index, index / _RATE, jpeg_of(pixels), (pixels.shape[1], pixels.shape[0]))])
            sleep(1 / _RATE)  # chunks are cut by the clock, and their size matters
        connection.send([mark(len(frames), len(frames) / _RATE, "stop")])
        connection.until("finished")
        bytes_per_frame = (_size_bytes(Path(folder)) - before) / len(frames)
    print(f"{bytes_per_frame:.0f} bytes a frame, {bytes_per_frame * _RATE * 3600 / 1e6:.0f} MB an hour")


def _size_bytes(data_dir: Path) -> int:
    with closing(sqlite3.connect(data_dir / "mien.sqlite3")) as database:
        return int(
            database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
        )


if __name__ == "__main__":
    main()
