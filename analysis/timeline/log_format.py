"""Log records as bytes, and back without loss. docs/architecture.md describes the format."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any

import msgpack
import numpy as np

from analysis.expression.neutral import Neutral
from analysis.eyes.calibration import Calibration
from analysis.face.landmarks import LANDMARK_COUNT, Landmarks
from analysis.face.observation import Face, Observation, Pose, Quality, Texture
from analysis.timeline.log import (
    Action,
    CalibrationChoice,
    Cue,
    Frame,
    GapCause,
    Interruption,
    NeutralChoice,
    Record,
    Sound,
    Stop,
    VoiceChoice,
)
from analysis.timeline.packing import pack, pack_integers, unpack_integers, unpacked
from analysis.voice.statistics import OwnVoice

VERSION = 1
_ABSENT = -(2**22)  # steps: four thousand eye distances outside the picture


def encode_log(records: Sequence[Record]) -> bytes:
    faces = [r.observation.face for r in records if isinstance(r, Frame) and r.observation and r.observation.face]
    return pack(VERSION, {"records": [_record_data(record) for record in records], "landmarks": _pack_landmarks(faces)})


def decode_log(chunk: bytes) -> list[Record]:
    with unpacked(VERSION, chunk) as content:
        grids = iter(_unpack_landmarks(content["landmarks"]))
        return [_record(data, grids) for data in content["records"]]


def log_as_json_lines(records: Iterable[Record]) -> Iterator[str]:
    """Yield each record in a form that any program reads, with a frame's landmarks as rows of x, y and depth."""
    for record in records:
        data = _record_data(record)
        if isinstance(record, Frame) and record.observation and record.observation.face:
            landmarks = record.observation.face.landmarks
            data["landmarks"] = np.where(np.isnan(landmarks), None, landmarks).tolist()  # type: ignore[call-overload]
        yield json.dumps(data) + "\n"


def encode_observation(observation: Observation) -> bytes:
    """Return one observation for a trip between processes: quick rather than small."""
    face = observation.face
    grid = (face.landmarks / face.grid_step_px).astype("<f4").tobytes() if face else b""
    return bytes(msgpack.packb((_observation_data(observation), grid)))


def decode_observation(encoded: bytes) -> Observation:
    data, grid = msgpack.unpackb(encoded)
    return _observation(data, iter([np.frombuffer(grid, "<f4").reshape(-1, 3)]))


def _pack_landmarks(faces: Sequence[Face]) -> list[bytes]:
    """Keep each point's movement since the frame before, less that of the point before it: mostly 0, 1 or 2 steps."""
    steps = np.nan_to_num([(face.landmarks / face.grid_step_px).T for face in faces], nan=_ABSENT).astype(np.int64)
    moves = np.diff(steps.reshape(-1, 3, LANDMARK_COUNT), axis=0, prepend=0)
    return pack_integers(np.diff(moves, axis=2, prepend=0))


def _unpack_landmarks(planes: list[bytes]) -> Landmarks:
    steps = unpack_integers(planes).reshape(-1, 3, LANDMARK_COUNT).cumsum(axis=2).cumsum(axis=0)
    return np.ascontiguousarray(np.where(steps == _ABSENT, np.nan, steps).swapaxes(1, 2), np.float32)


def _record_data(record: Record) -> dict[str, Any]:
    match record:
        case Frame(time_s, index, observation, skipped):
            seen = observation and _observation_data(observation)
            return {"type": "frame", "time_s": time_s, "index": index, "skipped": skipped, "observation": seen}
        case Sound(time_s, first_s, rows):
            return {"type": "sound", "time_s": time_s, "first_s": first_s, "features": rows.T.tolist()}
        case VoiceChoice(time_s, voice):
            return {"type": "voice", "time_s": time_s, "voice": voice and voice.to_data()}
        case NeutralChoice(time_s, neutral):
            return {"type": "neutral", "time_s": time_s, "neutral": neutral and neutral.to_data()}
        case CalibrationChoice(time_s, calibration):
            return {"type": "calibration", "time_s": time_s, "calibration": calibration and calibration.to_data()}
        case Cue():
            return {"type": "cue"} | asdict(record)
        case Interruption(time_s, cause):
            return {"type": "interruption", "time_s": time_s, "cause": cause.value}
        case Stop(time_s):
            return {"type": "stop", "time_s": time_s}


def _record(data: dict[str, Any], grids: Iterator[Landmarks]) -> Record:
    match data["type"]:
        case "frame":
            observation = data["observation"] and _observation(data["observation"], grids)
            return Frame(data["time_s"], data["index"], observation, data["skipped"])
        case "sound":
            return Sound(data["time_s"], data["first_s"], np.array(data["features"], np.int16).T)
        case "voice":
            return VoiceChoice(data["time_s"], data["voice"] and OwnVoice.from_data(data["voice"]))
        case "neutral":
            return NeutralChoice(data["time_s"], data["neutral"] and Neutral.from_data(data["neutral"]))
        case "calibration":
            return CalibrationChoice(data["time_s"], data["calibration"] and Calibration.from_data(data["calibration"]))
        case "cue":
            times_s, told = (data["time_s"], data["at_s"]), (data["item"], data["label"], data["answer"])
            return Cue(*times_s, Action(data["action"]), *told, tuple(data["rectangle_px"]))
        case "interruption":
            return Interruption(data["time_s"], GapCause(data["cause"]))
        case "stop":
            return Stop(data["time_s"])
    raise ValueError(f"unknown type of record: {data['type']!r}")


def _observation_data(observation: Observation) -> dict[str, Any]:
    face = observation.face
    return {
        "locator": observation.locator,
        "width_px": observation.width_px,
        "height_px": observation.height_px,
        "face_count": observation.face_count,
        "face": face
        and {
            "grid_step_px": face.grid_step_px,
            "pose": _numbers(face.pose),
            "quality": _numbers(face.quality),
            "texture": _numbers(face.texture),
        },
    }


def _observation(data: dict[str, Any], grids: Iterator[Landmarks]) -> Observation:
    face = data["face"] and _face(data["face"], next(grids))
    return Observation(data["locator"], data["width_px"], data["height_px"], face, data["face_count"])


def _face(data: dict[str, Any], grid: Landmarks) -> Face:
    step_px = data["grid_step_px"]
    pose, quality, texture = (
        {name: math.nan if value is None else value for name, value in data[part].items()}
        for part in ("pose", "quality", "texture")
    )
    return Face(grid * step_px, step_px, Pose(**pose), Quality(**quality), Texture(**texture))


def _numbers(part: Pose | Quality | Texture) -> dict[str, float | None]:
    values = ((field.name, float(getattr(part, field.name))) for field in fields(part))
    return {name: None if math.isnan(value) else value for name, value in values}
