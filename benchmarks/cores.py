"""`mien analyze` on a folder of videos, on two cores against one, start-up and writing included."""

import os
import shutil
import subprocess
import time
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harness.processes import MIEN


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()

    times_s = []
    with TemporaryDirectory() as inputs, TemporaryDirectory() as out:
        for number in range(args.copies):
            shutil.copy(args.clip, Path(inputs, f"{number}{args.clip.suffix}"))
        for count in (1, 2):
            pin = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:count])
            start_s = time.perf_counter()
            subprocess.run([*MIEN, "analyze", inputs, "--out", out], preexec_fn=pin, check=True, capture_output=True)
            times_s.append(time.perf_counter() - start_s)
    print(f"one core {times_s[0]:.1f} s, two {times_s[1]:.1f} s: {times_s[0] / times_s[1]:.2f} times")


if __name__ == "__main__":
    main()
