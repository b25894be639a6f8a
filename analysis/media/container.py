"""What videos and sounds share: opening a container, decoding one of its streams, and noticing damage."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Generic, Self, TypeVar

import av
import av.logging
from av.container import InputContainer

from analysis.errors import MienError

# Playlists and other formats that name further files or addresses are left out, and no protocol is allowed.
_CONTAINER_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,flv,asf,mpeg,mpegts,ogg,yuv4mpegpipe,wav,flac,mp3,aac,aiff",
    "protocol_whitelist": "none",
}
_END_TOLERANCE_S = 0.5

av.logging.set_level(av.logging.ERROR)  # some containers report a torn ending only in FFmpeg's log
av.logging.set_skip_repeated(False)

Stream = TypeVar("Stream", av.VideoStream, av.AudioStream)


def open_container(file: BinaryIO) -> InputContainer:
    try:
        with av.logging.Capture():
            return av.open(file, "r", options=_CONTAINER_OPTIONS, metadata_errors="replace")
    except (av.FFmpegError, OSError):
        raise MienError(
            "This is not a video or sound that Mien reads (such as MP4, MOV, WebM, AVI, MKV, WAV, MP3 or M4A), "
            "or it was cut off before its index was written."
        ) from None


class Track(Generic[Stream]):
    """One stream of a file, which is read once, from start to end.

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
            self._stream: Stream = self._choose_stream()
            self._resources = stack.pop_all()
        self._read_s = 0.0  # how far the subclass has got, by which faults are placed
        self._demuxed_until_s = 0.0
        self._first_fault_s: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @property
    def progress(self) -> float:
        """The share that has been read. It counts bytes, because a browser's WebM states no duration."""
        return min(self._file.tell() / self._size_bytes, 1.0)

    def _choose_stream(self) -> Stream:
        raise NotImplementedError

    def _decoded(self) -> Iterator[Any]:
        for packet in self._packets():
            try:
                with av.logging.Capture():
                    frames = self._stream.decode(packet)
            except av.FFmpegError:
                self._note_fault()
            else:
                yield from frames

    def _packets(self) -> Iterator["av.Packet[Any] | None"]:
        """Yield the stream's packets and then None, which empties the decoder."""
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
                yield packet
        yield None

    def _note_fault(self) -> None:
        if self._first_fault_s is None:
            self._first_fault_s = self._read_s

    def _describe_damage(self, noun: str) -> str | None:
        if self._demuxed_until_s < (stated_s := self._stated_s()) - _END_TOLERANCE_S:
            return f"The {noun} breaks off at {self._read_s:.1f} s of {stated_s:.1f} s."
        if self._first_fault_s is None:
            return None
        if self._read_s - self._first_fault_s < _END_TOLERANCE_S:
            return f"The {noun} breaks off at {self._read_s:.1f} s."
        return f"The {noun} is damaged at {self._first_fault_s:.1f} s; what could not be decoded is missing."

    def _stated_s(self) -> float:
        """Return the length that the file claims, or 0."""
        match self._container.format.name:
            case "avi" if videos := self._container.streams.video:  # FFmpeg shrinks its duration with the file
                return videos[0].frames * float(videos[0].time_base or 0)
            case "mp3" | "aac" if not self._stream.start_time:
                return 0.0  # a guess from the first bit rate, without the header in which an encoder notes its delay
        return (self._container.duration or 0) / av.time_base
