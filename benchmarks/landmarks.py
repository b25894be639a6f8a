"""How near the irises' centres come to the pupils marked in the London set (DeBruine and Jones 2017).

python -m benchmarks.landmarks DATA_DIR
"""

import argparse
import csv
import math
from pathlib import Path

import numpy as np

from analysis.face.landmarks import Point
from analysis.face.locators import get_locator
from analysis.face.picture import Picture
from analysis.media.still import read_still

_TOLERANCE = 0.025
_PUPILS = {"0": Point.RIGHT_IRIS, "1": Point.LEFT_IRIS}  # the set lists the picture's left first


def pupil_errors(london: Path) -> list[float]:
    """Return each person's error in the worse eye, as a share of the eye distance. A missed face's is infinite."""
    marked: dict[str, dict[Point, tuple[float, float]]] = {}
    with (london / "neutral_points.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if row["point"] in _PUPILS:
                marked.setdefault(row["person"], {})[_PUPILS[row["point"]]] = float(row["x"]), float(row["y"])

    errors = []
    for person, pupils in marked.items():
        picture = Picture.whole(read_still(london / "neutral" / f"{person}.jpg"))
        face = get_locator().observe(picture, None, survey=False).face
        worse_px = max(math.dist(face.landmarks[iris, :2], at) for iris, at in pupils.items()) if face else math.inf
        errors.append(worse_px / math.dist(*pupils.values()))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    errors = pupil_errors(parser.parse_args().data_dir / "london")
    within = sum(error <= _TOLERANCE for error in errors)
    print(f"worse eye within {_TOLERANCE} of the eye distance: {within} of {len(errors)} ({within / len(errors):.1%})")
    print(f"median {np.median(errors):.4f}, largest {max(errors):.4f}")


if __name__ == "__main__":
    main()
