"""The messages that a browser sends. docs/socket.md describes them, and the server's replies."""

import struct
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from analysis.errors import MienError
from analysis.timeline.log import GapCause

VERSION = 1
CREDITS = 8  # frames in flight: a round trip of a quarter of a second at 30 frames a second
WINDOW = 4096  # messages past the last acknowledged: twice the browser's 30 s backlog at 60 frames a second
MAX_MESSAGE_BYTES = 1_000_000
MAX_SIDE_PX = 1920
LONGEST_SESSION_S = 24 * 3600

_HEADER = struct.Struct("<BBId")  # version, stream, sequence, time_s
_FRAME = struct.Struct("<7H")  # skipped, left, top, width, height, whole width, whole height


class Stream(IntEnum):
    FRAMES = 0
    MARKS = 1


class Request(StrEnum):
    NEUTRAL = "neutral"
    STOP = "stop"


_MARKS: dict[bytes, Request | GapCause] = {mark.encode(): mark for kind in (Request, GapCause) for mark in kind}


class ProtocolError(MienError):
    pass


@dataclass(frozen=True, slots=True)
class FrameMessage:
    sequence: int
    time_s: float
    skipped: int
    left_px: int
    top_px: int
    width_px: int
    height_px: int
    whole_width_px: int
    whole_height_px: int
    jpeg: bytes

    @property
    def is_whole(self) -> bool:
        return (self.width_px, self.height_px) == (self.whole_width_px, self.whole_height_px)


@dataclass(frozen=True, slots=True)
class MarkMessage:
    sequence: int
    time_s: float
    mark: Request | GapCause


def parse(message: bytes) -> FrameMessage | MarkMessage:
    if len(message) > MAX_MESSAGE_BYTES:
        raise ProtocolError(f"A message of {len(message):,} bytes is over the limit of {MAX_MESSAGE_BYTES:,}.")
    if len(message) < _HEADER.size:
        raise ProtocolError("A message is shorter than its header.")
    version, stream, sequence, time_s = _HEADER.unpack_from(message)
    if version != VERSION:
        raise ProtocolError(f"A message is of version {version}, but this server speaks {VERSION}. Reload the page.")
    if not 0 <= time_s <= LONGEST_SESSION_S:
        raise ProtocolError(f"A message's time is {time_s:g} s, but a session runs from 0 to at most 24 hours.")
    body = message[_HEADER.size :]
    match stream:
        case Stream.FRAMES:
            return _frame(sequence, time_s, body)
        case Stream.MARKS if body in _MARKS:
            return MarkMessage(sequence, time_s, _MARKS[body])
        case Stream.MARKS:
            raise ProtocolError(f"A mark is none of {', '.join(_MARKS.values())}.")
    raise ProtocolError(f"A message is for stream {stream}, which does not exist.")


def _frame(sequence: int, time_s: float, body: bytes) -> FrameMessage:
    if len(body) <= _FRAME.size:
        raise ProtocolError("A frame has no picture.")
    skipped, left, top, width, height, whole_width, whole_height = _FRAME.unpack_from(body)
    if max(whole_width, whole_height) > MAX_SIDE_PX:
        raise ProtocolError(f"A picture of {whole_width} by {whole_height} pixels is over {MAX_SIDE_PX} a side.")
    if not (left < left + width <= whole_width and top < top + height <= whole_height):
        raise ProtocolError("A frame's rectangle is empty or lies outside the camera's picture.")
    jpeg = body[_FRAME.size :]
    return FrameMessage(sequence, time_s, skipped, left, top, width, height, whole_width, whole_height, jpeg)
