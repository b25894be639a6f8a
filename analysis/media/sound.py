"""Sound files and the sound tracks of videos, as mono samples at one rate on the container's own clock."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

import av
import av.logging
import numpy as np
from numpy.typing import NDArray

from analysis.errors import MienError

RATE_HZ = 16000
LEAST_RATE_HZ = 8000
SOUND_SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".weba", ".mka", ".wma", ".aif", ".aiff"}
)

# Playlists and other formats that name further files or addresses are left out, and no protocol is allowed.
_CONTAINER_OPTIONS = {
    "format_whitelist": "wav,flac,mp3,aac,aiff,mov,matroska,avi,flv,asf,mpeg,mpegts,ogg",
    "protocol_whitelist": "none",
}
_STAMP_TOLERANCE_S = 0.03  # containers round their timestamps, and browsers' wander
_END_TOLERANCE_S = 0.5
_INVERTED_CORRELATION = -0.5


@dataclass(frozen=True, slots=True)
class SoundBlock:
    time_s: float  # of the first sample
    samples: NDArray[np.float32]  # mono at RATE_HZ, with full scale at 1


def has_sound(source: Path | BinaryIO) -> bool:
    """Say whether `Sound` can open this. An open file is left at the position where it was."""
    with ExitStack() as stack:
        if not isinstance(source, Path):
            stack.callback(source.seek, source.tell())
        try:
            with Sound(source):
                return True
        except MienError:
            return False


class Sound:
    """A sound track that is read once, from start to end.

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
            try:
                with av.logging.Capture():
                    container = av.open(self._file, "r", options=_CONTAINER_OPTIONS, metadata_errors="replace")
            except (av.FFmpegError, OSError):
                raise MienError("This is not sound that Mien reads (such as WAV, FLAC, MP3, M4A or Ogg).") from None
            self._container = stack.enter_context(container)
            self._stream = self._track()
            self._resources = stack.pop_all()
        self._start_s = (self._container.start_time or 0) / av.time_base
        self._time_s = self._demuxed_until_s = self._start_s
        self._first_fault_s: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @property
    def progress(self) -> float:
        """The share that has been read. It counts bytes, because a browser's WebM states no duration."""
        return min(self._file.tell() / self._size_bytes, 1.0)

    def __iter__(self) -> Iterator[SoundBlock]:
        run = None
        for frame in self._decoded():
            stamp_s = self._time_s if frame.pts is None else frame.pts * float(self._stream.time_base or 0)
            if run is None or not run.goes_on_with(frame, stamp_s):
                if run:
                    yield from run.convert(None)
                run = _Run(frame, stamp_s)
            self._time_s = stamp_s + frame.samples / frame.sample_rate
            yield from run.convert(frame)
        if run:
            yield from run.convert(None)
        self.damage = self._describe_damage() if run else "None of the sound could be decoded."

    def _track(self) -> av.AudioStream:
        for stream in self._container.streams.audio:
            if stream.codec_context is not None:
                if 0 < stream.rate < LEAST_RATE_HZ:
                    raise MienError(f"The sound is sampled at {stream.rate} Hz; a voice needs {LEAST_RATE_HZ} or more.")
                return stream
        raise MienError("The file holds no sound that Mien can decode.")

    def _decoded(self) -> Iterator[av.AudioFrame]:
        for packet in self._packets():
            try:
                with av.logging.Capture():
                    frames = self._stream.decode(packet)
            except av.FFmpegError:
                self._note_fault()
            else:
                yield from (frame for frame in frames if frame.samples and frame.sample_rate >= LEAST_RATE_HZ)

    def _packets(self) -> Iterator["av.Packet[av.AudioStream] | None"]:
        """Yield the track's packets and then None, which empties the decoder."""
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
            if packet.pts is not None:
                end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._demuxed_until_s = max(self._demuxed_until_s, end_s)
            if packet.size and packet.stream is self._stream:
                yield packet  # type: ignore[misc]
        yield None

    def _note_fault(self) -> None:
        if self._first_fault_s is None:
            self._first_fault_s = self._time_s

    def _describe_damage(self) -> str | None:
        read_s, stated_s = self._time_s - self._start_s, (self._container.duration or 0) / av.time_base
        # The length of these is a guess from their first bit rate, unless an encoder noted it.
        is_stated = self._container.format.name not in {"mp3", "aac"}
        if is_stated and self._demuxed_until_s < stated_s - _END_TOLERANCE_S:
            return f"The sound breaks off at {read_s:.1f} s of {stated_s:.1f} s."
        if self._first_fault_s is None:
            return None
        if self._time_s - self._first_fault_s < _END_TOLERANCE_S:
            return f"The sound breaks off at {read_s:.1f} s."
        fault_s = self._first_fault_s - self._start_s
        return f"The sound is damaged at {fault_s:.1f} s; what could not be decoded is missing."


class _Run:
    """Converts frames of one format that follow each other without a hole."""

    def __init__(self, first: av.AudioFrame, start_s: float) -> None:
        self._format = _format_of(first)
        self._resampler = av.AudioResampler("flt", rate=RATE_HZ)
        self._start_s = self._next_stamp_s = start_s
        self._converted = 0
        self._products = np.zeros((first.layout.nb_channels,) * 2)

    def goes_on_with(self, frame: av.AudioFrame, stamp_s: float) -> bool:
        return _format_of(frame) == self._format and abs(stamp_s - self._next_stamp_s) <= _STAMP_TOLERANCE_S

    def convert(self, frame: av.AudioFrame | None) -> Iterator[SoundBlock]:
        """None empties the resampler."""
        if frame:
            self._next_stamp_s += frame.samples / frame.sample_rate
        try:
            resampled = self._resampler.resample(frame)
        except av.FFmpegError as error:
            raise MienError("The sound has a layout of channels that Mien cannot read.") from error
        for each in resampled:
            channels = np.nan_to_num(each.to_ndarray().reshape(each.samples, -1), posinf=0, neginf=0)
            yield SoundBlock(self._start_s + self._converted / RATE_HZ, self._mixed(channels.astype(np.float64)))
            self._converted += each.samples

    def _mixed(self, channels: NDArray[np.float64]) -> NDArray[np.float32]:
        """Average the channels, turning over any that is wired against the loudest and would cancel it."""
        self._products += channels.T @ channels
        powers = self._products.diagonal()
        is_inverted = self._products[powers.argmax()] < _INVERTED_CORRELATION * np.sqrt(powers * powers.max())
        return (channels @ np.where(is_inverted, -1.0, 1.0) / len(powers)).astype(np.float32)


def _format_of(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
