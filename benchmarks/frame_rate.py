"""Tracked frames a second on one core, beside MediaPipe 0.10.21's FaceMesh with refine_landmarks.

    python -m benchmarks.frame_rate DATA_DIR PEER_PYTHON

PEER_PYTHON is a Python that has mediapipe==0.10.21. The two take turns on the same decoded frames, and are timed by
the CPU that all their threads use. Neither searches for other faces while it tracks.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from analysis.expression.models import load_model
from analysis.face.locators import get_locator
from analysis.face.picture import Picture
from analysis.face.tracker import Trail, follow
from analysis.media.video import Video
from analysis.timeline.interpreter import Interpreter
from analysis.timeline.log import Frame
from analysis.timeline.neutrals import pictured_neutral
from analysis.timeline.observing import RECORDS_PER_CHUNK
from analysis.timeline.signal import Basis

_CLIP = "videos/single_face.mp4"
_PEER_SCRIPT = Path(__file__).with_name("peer_mediapipe.py")


def own_cpu_s(frames: NDArray[np.uint8]) -> float:
    """Return the CPU time that Mien takes to observe and interpret the frames, a second's worth at a time."""
    locator, model = get_locator(), load_model()
    first = locator.observe(Picture.whole(frames[0]), None, survey=False)
    trail = follow(Trail(), first, 0.0)
    interpreter = Interpreter(Basis(model, pictured_neutral(first, model)))
    start_s = time.process_time()
    for start in range(0, len(frames), RECORDS_PER_CHUNK):
        run = []
        for index, pixels in enumerate(frames[start : start + RECORDS_PER_CHUNK], start):
            observation = locator.observe(Picture.whole(pixels), trail.hint, survey=False)
            if observation.face is None:
                sys.exit("Mien lost the face.")
            trail = follow(trail, observation, index / 30)
            run.append(Frame(index / 30, index, observation))
        for frame in run:
            interpreter.feed(frame)
    return time.process_time() - start_s


def race(frames: NDArray[np.uint8], peer_python: Path, rounds: int) -> list[tuple[float, float]]:
    """Return Mien's and the peer's frames a second in each round, after one round to warm up."""
    rates = []
    with tempfile.TemporaryDirectory() as scratch:
        shared = Path(scratch) / "frames.npy"
        np.save(shared, frames)
        command = [peer_python, _PEER_SCRIPT, shared]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
            assert peer.stdin
            assert peer.stdout
            for _ in range(1 + rounds):
                print(file=peer.stdin, flush=True)
                peer_cpu_s = float(peer.stdout.readline() or sys.exit("The peer stopped; its error is above."))
                rates.append((len(frames) / own_cpu_s(frames), len(frames) / peer_cpu_s))
    return rates[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the peer inherits this

    with Video(arguments.data_dir / _CLIP) as video:
        frames = np.stack([frame.pixels for frame in video])
    rates = race(frames, arguments.peer_python, arguments.rounds)
    ratios = [own / peer for own, peer in rates]
    print(f"{len(frames)} frames of {frames.shape[2]}x{frames.shape[1]}, medians of {len(rates)} rounds")
    print(f"Mien       {statistics.median(own for own, _ in rates):.0f} frames a second")
    print(f"MediaPipe  {statistics.median(peer for _, peer in rates):.0f} frames a second")
    print(f"ratio      {statistics.median(ratios):.2f} (rounds from {min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
