"""Runs librosa's pYIN for `voice`, which runs this file in a Python that has librosa.

It reads paths as JSON on stdin, and prints each file's pitch in Hz at 0, 10, 20... ms, with 0 where it is unvoiced.
"""

import json
import sys

import librosa


def main() -> None:
    def pitches_hz(path: str) -> object:
        samples, rate_hz = librosa.load(path, sr=16000)
        track, _, _ = librosa.pyin(samples, fmin=60, fmax=600, sr=rate_hz, frame_length=800, hop_length=160, fill_na=0)
        return track.tolist()

    json.dump([pitches_hz(path) for path in json.load(sys.stdin)], sys.stdout)


if __name__ == "__main__":
    main()
