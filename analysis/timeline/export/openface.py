"""OpenFace 2's columns and conventions, for what Mien measures too, so that scripts written for it can be reused."""

from collections.abc import Iterator, Sequence
from itertools import islice

from scipy.spatial.transform import Rotation

from analysis.face.observation import Pose
from analysis.face.status import Status, status_of
from analysis.timeline.export.file import ExportFile, file_stems
from analysis.timeline.export.provenance import provenance_file, warning_files
from analysis.timeline.export.source import Source
from analysis.timeline.export.table import described, header_line, row_lines
from analysis.timeline.layout import Cell, Column
from analysis.timeline.log import Frame

_JAW = (127, 234, 93, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 323, 454, 356)
_BROWS = (70, 63, 105, 66, 107, 336, 296, 334, 293, 300)
_NOSE = (168, 197, 5, 4, 98, 97, 2, 326, 327)
_EYES = (33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380)
_LIPS = (61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87)
_MULTI_PIE = [*_JAW, *_BROWS, *_NOSE, *_EYES, *_LIPS]
"""The mesh's point that stands for each of the 68 landmarks."""

_ROWS_PER_PART = 300
_COLUMNS = (
    Column("frame", "The frame's number, from 1.", 0),
    Column("face_id", "Always 0: Mien measures one face.", 0),
    Column("timestamp", "When the frame was captured, from the start.", 3, "seconds"),
    Column("success", "1 if the face was seen clearly. Otherwise 0, and the cells that follow are empty.", 0),
    Column("pose_Rx", "Pitch, positive when the chin drops. The rotation is Rx * Ry * Rz.", 3, "radians"),
    Column("pose_Ry", "Yaw, positive towards the subject's own right.", 3, "radians"),
    Column("pose_Rz", "Roll, positive towards the subject's own left shoulder.", 3, "radians"),
    *(
        Column(f"{axis}_{number}", f"Landmark {number}, from the {edge} of the upright picture.", 1, "pixels")
        for axis, edge in (("x", "left"), ("y", "top"))
        for number in range(len(_MULTI_PIE))
    ),
)
_NOTE = (
    "Measured by Mien, not by OpenFace. Landmarks are the nearest points of Mien's mesh, and pose is relative to the "
    "line from the camera to the face, so do not pool these numbers with OpenFace's own."
)


def files(sources: Sequence[Source]) -> Iterator[ExportFile]:
    paths = [f"{stem}.csv" for stem in file_stems(sources)]
    yield from warning_files(sources)
    yield provenance_file(sources, paths, note=_NOTE, columns=described(_COLUMNS))
    for source, path in zip(sources, paths, strict=True):
        yield ExportFile(path, _csv(source))


def _csv(source: Source) -> Iterator[str]:
    yield header_line(_COLUMNS)
    rows = (_row(record) for record in source.log() if isinstance(record, Frame))
    while lines := row_lines(_COLUMNS, islice(rows, _ROWS_PER_PART)):
        yield lines


def _row(frame: Frame) -> list[Cell]:
    start: list[Cell] = [frame.index + 1, 0, frame.time_s]
    seen = frame.observation
    if seen is None or seen.face is None or status_of(seen) is not Status.OK:
        return [*start, 0, *[None] * (len(_COLUMNS) - len(start) - 1)]
    return [*start, 1, *_angles_rad(seen.face.pose), *seen.face.landmarks[_MULTI_PIE, :2].T.ravel().tolist()]


def _angles_rad(pose: Pose) -> list[float]:
    """Mien's rotation is Rz * Ry * Rx and OpenFace's the reverse, so changing signs would not be enough."""
    rotation = Rotation.from_euler("ZYX", [pose.roll_deg, -pose.yaw_deg, -pose.pitch_deg], degrees=True)
    return list(rotation.as_euler("XYZ").tolist())
