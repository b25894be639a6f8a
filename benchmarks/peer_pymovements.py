"""Runs pymovements' I-DT for `fixations`, which runs this file in a Python that has pymovements==0.28.0.

It reads tracks and settings as JSON on stdin, and prints each fixation's first and last sample by threshold and track.
"""

import json
import sys

import numpy as np
from pymovements.events import idt


def main() -> None:
    tracks, min_samples, thresholds_deg = json.load(sys.stdin)

    def spans(track: list[list[float]], threshold_deg: float) -> object:
        events = idt(np.array(track), minimum_duration=min_samples, dispersion_threshold=threshold_deg)
        return events.frame.select("onset", "offset").rows()

    json.dump([[spans(track, threshold_deg) for track in tracks] for threshold_deg in thresholds_deg], sys.stdout)


if __name__ == "__main__":
    main()
