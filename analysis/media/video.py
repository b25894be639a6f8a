"""Video files, as upright RGB frames on the container's own clock."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

import av
import av.logging
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from analysis.errors import MienError

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv", ".avi", ".flv", ".wmv", ".mpg", ".mpeg", ".mts", ".ogv", ".y4m"}
)
MAX_PIXELS = 8192 * 4320

# Playlists and other formats that name further files or addresses are left out, and no protocol is allowed.
_CONTAINER_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,flv,asf,mpeg,mpegts,ogg,yuv4mpegpipe",
    "protocol_whitelist": "none",
}
_END_TOLERANCE_S = 0.5

av.logging.set_level(av.logging.ERROR)  # some containers report a torn ending only in FFmpeg's log
av.logging.set_skip_repeated(False)


class NoPictureError(MienError):
    pass


@dataclass(frozen=True, slots=True)
class VideoFrame:
    index: int
    time_s: float
    pixels: NDArray[np.uint8]


def open_container(file: BinaryIO) -> InputContainer:
    try:
        with av.logging.Capture():
            return av.open(file, "r", options=_CONTAINER_OPTIONS, metadata_errors="replace")
    except (av.FFmpegError, OSError):
        raise NoPictureError(
            "This is not a video that Mien reads (such as MP4, MOV, WebM, AVI, MKV or FLV), "
            "or it was cut off before its index was written."
        ) from None


class Video:
    """A video that is read once, from start to end.

    Whatever can be decoded is yielded. Afterwards `damage` says whether, and where, something could not be.
    """

    def __init__(self, source: Path | BinaryIO) -> None:
        self.damage: str | None = None
        with ExitStack() as stack:
            try:
                self._file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
                self._size_bytes = self._file.seek(0, os.SEEK_END)
                self._file.seek(0)
            except OSError as error:
                raise MienError(f"The file cannot be opened: {error.strerror}.") from error
            self._container = stack.enter_context(open_container(self._file))
            self._stream = self._moving_picture()
            self._resources = stack.pop_all()
        self._first_fault_s: float | None = None
        self._clock = _Clock(step_s=1 / float(self._stream.guessed_rate or 25))
        self._time_s = 0.0
        self._demuxed_until_s = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @property
    def progress(self) -> float:
        """The share that has been read. It counts bytes, because a browser's WebM states no duration."""
        return min(self._file.tell() / self._size_bytes, 1.0)

    @property
    def origin_s(self) -> float:
        """What the container's clock read at time 0, as of the latest frame."""
        return self._clock.origin_s or 0.0

    def __iter__(self) -> Iterator[VideoFrame]:
        index = -1
        for index, frame in enumerate(self._decoded()):
            # AVI keeps decoding times only, so with B-frames the presentation times that FFmpeg gives are shuffled.
            stamp = frame.dts if self._container.format.name == "avi" else frame.pts
            self._time_s = self._clock.tell(None if stamp is None else stamp * float(self._stream.time_base or 0))
            yield VideoFrame(index, self._time_s, self._upright(frame))
        if index < 0:
            raise MienError("No frame of this video could be decoded.")
        self.damage = self._describe_damage()

    def _moving_picture(self) -> av.VideoStream:
        for stream in self._container.streams.video:
            if stream.codec_context is None or stream.disposition & av.stream.Disposition.attached_pic:
                continue
            if stream.width * stream.height > MAX_PIXELS:
                raise MienError(f"The video is {stream.width} by {stream.height} pixels; the limit is 8192 by 4320.")
            stream.codec_context.thread_count = 1
            stream.codec_context.options = {"max_pixels": str(2 * MAX_PIXELS)}  # the size may change midway
            return stream
        raise NoPictureError("The file holds no video that Mien can decode.")

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for packet in self._packets():
            try:
                with av.logging.Capture():
                    frames = self._stream.decode(packet)
            except av.FFmpegError:
                self._note_fault()
            else:
                yield from frames

    def _packets(self) -> Iterator["av.Packet[av.VideoStream] | None"]:
        """Yield the video's packets and then None, which empties the decoder."""
        packets = self._container.demux()
        while True:
            try:
                with av.logging.Capture() as complaints:
                    packet = next(packets, None)
            except (av.FFmpegError, IndexError):  # PyAV raises the latter for a stream that appears midway
                self._note_fault()
                break
            if any(origin == self._container.format.name for _, origin, _ in complaints):
                self._note_fault()
            if packet is None:
                break
            if packet.is_corrupt:
                self._note_fault()
            if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                end_s = float((stamp + (packet.duration or 0)) * packet.time_base)
                self._demuxed_until_s = max(self._demuxed_until_s, end_s)
            if packet.size and packet.stream is self._stream:
                yield packet  # type: ignore[misc]
        yield None

    def _note_fault(self) -> None:
        if self._first_fault_s is None:
            self._first_fault_s = self._time_s

    def _describe_damage(self) -> str | None:
        stated_s = (self._container.duration or 0) / av.time_base
        if self._container.format.name == "avi":  # FFmpeg shrinks an AVI's duration to match a shortened file
            stated_s = self._stream.frames * float(self._stream.time_base or 0)
        if self._demuxed_until_s < stated_s - _END_TOLERANCE_S:
            return f"The video breaks off at {self._time_s:.1f} s of {stated_s:.1f} s."
        if self._first_fault_s is None:
            return None
        if self._time_s - self._first_fault_s < _END_TOLERANCE_S:
            return f"The video breaks off at {self._time_s:.1f} s."
        return f"The video is damaged at {self._first_fault_s:.1f} s; frames that could not be decoded are missing."

    def _upright(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        """Return the frame as a player shows it: with square pixels, and turned as its metadata says."""
        width_px = round(frame.width * min(max(float(self._stream.sample_aspect_ratio or 1), 0.25), 4))
        pixels = frame.to_ndarray(format="rgb24", width=width_px, height=frame.height, threads=1)
        if (display := frame.side_data.get("DISPLAYMATRIX")) is not None:
            (a, b, _), (c, d, _), _ = np.frombuffer(bytes(display), np.int32).reshape(3, 3).tolist()
            if abs(b) > abs(a):
                pixels, a, d = pixels.swapaxes(0, 1), c, b
            pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
        return np.ascontiguousarray(pixels, np.uint8)


class _Clock:
    """Turns a container's timestamps into times that start at 0 and never run backwards."""

    RESTART_S = 1.0  # a larger step back is a clock that began again, as in recordings joined end to end

    def __init__(self, step_s: float) -> None:
        self._step_s = step_s
        self.origin_s: float | None = None
        self._last_s = -step_s

    def tell(self, stamp_s: float | None) -> float:
        expected_s = self._last_s + self._step_s
        if stamp_s is None:
            self._last_s = expected_s
        else:
            if self.origin_s is None or stamp_s - self.origin_s < self._last_s - self.RESTART_S:
                self.origin_s = stamp_s - expected_s
            self._last_s = max(stamp_s - self.origin_s, self._last_s, 0.0)
        return round(self._last_s, 6)
