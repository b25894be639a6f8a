"""Whether every browser can show or play a file as it is."""

from collections.abc import Callable
from pathlib import PurePath
from typing import BinaryIO

from analysis.errors import MienError
from analysis.media.container import open_container
from analysis.media.sound import RATE_HZ, Sound
from analysis.media.still import read_still

CONTENT_TYPES = {
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".webp": "image/webp",
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".webm": "video/webm",
    ".wav": "audio/wav",
    ".mp3": "audio/mpeg",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
}
LONGEST_SOUND_S = 1800  # a browser holds it decoded
_CODECS = {"h264", "vp8", "vp9", "aac", "mp3", "opus", "vorbis"}


def examine(name: str, open_file: Callable[[], BinaryIO]) -> tuple[str, float]:
    """Return the file's content type, and its length in seconds."""
    if (content_type := CONTENT_TYPES.get(PurePath(name).suffix.lower())) is None:
        raise MienError(f"Browsers cannot all show {name}. Save it as one of: {', '.join(CONTENT_TYPES)}.")
    with open_file() as file:
        if content_type.startswith("image"):
            read_still(file)
            return content_type, 0.0
        return content_type, (_video_length_s if content_type.startswith("video") else _sound_length_s)(file)


def _video_length_s(file: BinaryIO) -> float:
    with open_container(file) as container:
        streams = (*container.streams.video[:1], *container.streams.audio[:1])
        codecs = {each.codec_context.codec.canonical_name if each.codec_context else "unknown" for each in streams}
        if not container.streams.video or codecs - _CODECS:
            raise MienError(
                "Browsers cannot all play this video. Save it as MP4 with H.264 and AAC, or as WebM with VP9."
            )
        times_s = [
            float(at * packet.time_base)
            for packet in container.demux(video=0)
            if packet.pts is not None
            for at in (packet.pts, packet.pts + (packet.duration or 0))
        ]
    if not times_s:
        raise MienError("The video has no frames.")
    return max(times_s) - min(times_s)


def _sound_length_s(file: BinaryIO) -> float:
    length_s = 0.0
    with Sound(file) as sound:
        for block in sound:
            if (length_s := length_s + len(block.samples) / RATE_HZ) > LONGEST_SOUND_S:
                raise MienError(f"A sound may last {LONGEST_SOUND_S // 60} minutes.")
    if sound.damage:
        raise MienError(sound.damage)
    return length_s
