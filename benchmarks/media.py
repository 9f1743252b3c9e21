"""What converting a file costs the API's function, which has one whole CPU. S3 is left out."""

import io
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from benchmarks.report import Line, at_most
from duepost.media.uploads import TIME_TO_BEGIN
from tests.media import alone
from tests.media.files import exif, saved, scene, video

_MEGABYTES, _TIMEOUT = 1769, 29
# Even one that begins at the last moment must end within the request.
_SECONDS = _TIMEOUT - TIME_TO_BEGIN.total_seconds()
# A phone's usual size, and the largest camera's, which is over eight times that.
_PHOTOS = (4032, 3024), (11_648, 8_736)
_ENCODINGS = {
    "heic": ("HEIF", {}),
    "jpg": ("JPEG", {"quality": 88, "exif": exif(6)}),
    "webp": ("WEBP", {"method": 0}),
    "avif": ("AVIF", {"speed": 10}),
}
# In MB: a phone's half minute, and nearly the most that Threads takes.
_VIDEOS = 100, 1000


def run() -> Iterator[Line]:
    with TemporaryDirectory() as folder:
        for size in _PHOTOS:
            image = scene(*size)
            for ending, (kind, options) in _ENCODINGS.items():
                (path := Path(folder, f"photo.{ending}")).write_bytes(saved(image, kind, **options))
                limit = 3 if (size, ending) == (_PHOTOS[0], "heic") else _SECONDS
                yield from _lines(f"{kind}, {size[0] * size[1] / 1e6:.0f} MP", path, limit)
        for megabytes in _VIDEOS:
            _write_video(path := Path(folder, "video.mp4"), megabytes)
            yield from _lines("Video", path, _SECONDS)


def _lines(subject: str, path: Path, seconds: float) -> Iterator[Line]:
    cost = alone.convert(path)
    if not cost.result.startswith(("image/", "video/")):
        raise RuntimeError(f"{subject} was refused: {cost.result}")
    subject += f", {path.stat().st_size / 2**20:,.1f} MB"
    read = f"{cost.megabytes_read:.1f} MB read"
    yield at_most(f"{subject}: CPU", cost.cpu_seconds, seconds, "{:.2f} s", read)
    yield at_most(f"{subject}: peak memory", cost.peak_megabytes, _MEGABYTES, "{:,.0f} MB")


def _write_video(path: Path, megabytes: int) -> None:
    """One encoded second, again and again."""
    second = io.BytesIO(video(size=(1920, 1080), megabits=28, audio=None))
    with av.open(second) as source, av.open(path, "w") as out:
        stream = out.add_stream_from_template(original := source.streams.video[0])
        frames = [(bytes(each), each.is_keyframe) for each in source.demux(original) if each.size]
        seconds = megabytes * 2**20 // len(second.getvalue())
        for number, (data, is_keyframe) in enumerate(frames * seconds):
            packet = av.Packet(data)
            packet.stream, packet.time_base = stream, 1 / original.average_rate
            packet.pts, packet.dts, packet.is_keyframe = number, number, is_keyframe
            out.mux(packet)
