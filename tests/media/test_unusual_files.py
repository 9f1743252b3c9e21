import io
import struct

import pytest
from PIL import ExifTags, TiffImagePlugin

from duepost.media import photos, videos
from duepost.media.limits import Unfit
from tests.media.files import opened, scene, video
from tests.media.test_videos import assert_clean_copy, rebuilt, with_index


def tiff(*pages):
    """Each page is a width, and whether it is a preview."""
    with TiffImagePlugin.AppendingTiffWriter(file := io.BytesIO()) as out:
        for width, is_preview in pages:
            tags = {ExifTags.Base.NewSubfileType: int(is_preview)}
            scene(width, width).save(out, "TIFF", tiffinfo=tags)
            out.newFrame()
        return file.getvalue()


def test_a_tiffs_preview_is_never_taken_for_the_photo():
    assert opened(photos.convert(tiff((80, True), (400, False)), "jpg")).size == (400, 400)
    with pytest.raises(Unfit, match="raw file"):
        photos.convert(tiff((80, True)), "jpg")


def dashcam(kind):
    """Its positions lie all through the file, and are in no track."""
    data = video(seconds=40, route=True)
    at = data.rindex(b"trak")
    return data[:at] + kind + data[at + 4 :]


@pytest.mark.parametrize("kind", [b"gps ", b"xyzw"])
def test_a_route_that_is_in_no_track_is_erased(kind):
    assert_clean_copy(rebuilt(dashcam(kind)), dashcam(kind))


def test_a_dashcams_route_that_there_is_no_time_to_erase_is_refused(monkeypatch):
    monkeypatch.setattr(videos, "MAX_BYTES_WITH_ROUTE", 1000)
    with pytest.raises(Unfit, match="location"):
        rebuilt(dashcam(b"gps "))


def test_sound_that_outlasts_the_picture_counts_towards_the_length():
    def stretch(index):
        header = index.one(b"mvhd")
        header.data = header.data[:12] + struct.pack(">II", 1, 400) + header.data[20:]
        header = index.all(b"trak")[1].one(b"mdia", b"mdhd")
        header.data = header.data[:12] + struct.pack(">I", 120) + header.data[16:]

    with pytest.raises(Unfit, match="lasts 400 seconds"):
        rebuilt(with_index(video(), stretch))
