"""Threads' limits on a video."""

from collections import Counter
from collections.abc import Iterator

from duepost.media.limits import MAX_RATIO
from duepost.media.tracks import Track

MAX_SECONDS = 300
MIN_RATE, MAX_RATE = 23, 60
MAX_WIDTH = 1920
MAX_TALLNESS = 100
MAX_MEGABITS = 100
MAX_CHANNELS, MAX_HERTZ = 2, 48_000

_CODECS = (b"avc1", b"avc3", b"hvc1", b"hev1", b"dvh1", b"dvhe")


def of_picture(track: Track) -> Iterator[str]:
    if track.codec not in _CODECS:
        yield f"has {_codec(track)} video; Threads takes H.264 and HEVC. Export it as H.264."
    elif not track.is_420:
        yield "doesn't have 4:2:0 colour, which Threads needs. Export it as H.264, High profile."
    width, height = track.shape
    if width > MAX_WIDTH:
        yield f"is {width} pixels wide; Threads takes up to {MAX_WIDTH}. Export it at 1080p."
    if width > MAX_RATIO * height or height > MAX_TALLNESS * width:
        yield (
            f"is {width} by {height} pixels; Threads takes shapes from 1:{MAX_TALLNESS} to "
            f"{MAX_RATIO}:1. Crop its long side."
        )


def of_length(seconds: float, shown_for: float) -> Iterator[str]:
    """`shown_for` is 0 if unknown. A trimmed video holds more than it shows."""
    if (length := round(min(seconds, shown_for or seconds))) > MAX_SECONDS:
        yield f"lasts {length:,} seconds; Threads takes up to {MAX_SECONDS}. Shorten it."


def of_timing(track: Track, frames: Counter[int], size: int) -> Iterator[str]:
    if not (seconds := track.seconds(frames)):
        yield "has no frames. Export it again."
        return
    # A phone varies its rate, so it is refused only if the mean and the usual rate agree.
    mean = round(frames.total() / seconds)
    usual = round(track.ticks_per_second / (frames.most_common(1)[0][0] or 1))
    if max(mean, usual) < MIN_RATE or min(mean, usual) > MAX_RATE:
        yield (
            f"has {mean} frames a second; Threads takes {MIN_RATE} to {MAX_RATE}. "
            "Export it at 30 frames a second."
        )
    if (megabits := round(size * 8 / seconds / 1e6)) > MAX_MEGABITS:
        yield f"has {megabits:,} Mbps; Threads takes up to {MAX_MEGABITS}. Lower its bit rate."


def of_sound(track: Track) -> Iterator[str]:
    if not (sound := track.aac):
        yield f"has {_codec(track)} audio; Threads takes AAC. Export it with AAC audio."
        return
    if sound.channels > MAX_CHANNELS:
        yield f"has {sound.channels} audio channels; Threads takes 1 or 2. Export it in stereo."
    if sound.hertz > MAX_HERTZ:
        yield f"has audio at {sound.hertz:,} Hz; Threads takes up to 48 kHz. Export it at 48 kHz."


def _codec(track: Track) -> str:
    name = "".join(filter(str.isalnum, track.codec.decode("ascii", "ignore")))
    return "MPEG" if name == "mp4a" else name or "unknown"
