"""Small files that claim much, and the largest pictures, each in a process of its own."""

import struct
import zlib

import pytest
from PIL import Image

from tests.media import alone
from tests.media.files import saved, scene

LARGEST = 11_648, 8_736


def chunk(kind, body):
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)


def png(side, before=b""):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes(1000)))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + chunk(b"IEND", b"")


def jpeg_that_claims(side):
    data = saved(scene())
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + side.to_bytes(2) * 2 + data[at + 4 :]


def heic_that_claims(side):
    data = saved(scene(), "HEIF")
    at = data.index(b"ispe") + 8
    return data[:at] + side.to_bytes(4) * 2 + data[at + 8 :]


def many_scans():
    data = saved(scene(), progressive=True)
    return data[:-2] + data[data.rindex(b"\xff\xda") : -2] * 500 + data[-2:]


REFUSED = {
    "cut.jpg": (lambda: saved(scene(4032, 3024))[:3000], "cut short"),
    "vast.png": (lambda: png(2**31 - 1), "over 100 megapixels"),
    "just-over.png": (lambda: png(10_300), "over 100 megapixels"),
    "hollow.png": (lambda: png(10_000), "cut short"),
    "vast.jpg": (lambda: jpeg_that_claims(65_000), "over 100 megapixels"),
    "vast.heic": (lambda: heic_that_claims(12_000), "over 100 megapixels"),
    "scans.jpg": (many_scans, "damaged"),
    "segments.jpg": (lambda: b"\xff\xd8" + b"\xff\xfe\0\2" * 5_000_000, "damaged"),
    "chunks.png": (lambda: png(9, chunk(b"abCd", b"") * 2_000_000), "damaged"),
    "profile.png": (
        lambda: png(9, chunk(b"iCCP", b"a\0\0" + zlib.compress(bytes(100_000_000)))),
        "damaged",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_photo_is_refused_within_a_cap_on_memory_and_time(tmp_path, name):
    build, expected = REFUSED[name]
    (path := tmp_path / name).write_bytes(build())
    cost = alone.convert(path)
    assert expected in cost.result
    assert cost.peak_megabytes < 250 and cost.cpu_seconds < 3


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("TIFF", "RGBA", {"compression": "tiff_adobe_deflate"}),
        ("JPEG", "CMYK", {"progressive": True, "quality": 30}),
        ("WEBP", "RGBA", {"lossless": True, "method": 0, "quality": 0}),
    ],
)
def test_the_largest_photo_fits_the_function(tmp_path, kind, mode, options):
    """Its pixels decide the memory, so it is plain enough to be made quickly."""
    image = scene(64, 48).convert(mode).resize(LARGEST, Image.Resampling.NEAREST)
    (path := tmp_path / f"a.{kind}").write_bytes(saved(image, kind, **options))
    cost = alone.convert(path)
    print(cost)
    assert cost.result == "image/jpeg"
    assert cost.peak_megabytes < 1500 and cost.cpu_seconds < 20


def test_a_carousel_takes_no_more_memory_than_one_photo(tmp_path):
    (path := tmp_path / "a.webp").write_bytes(saved(scene(4032, 3024), "WEBP", method=0))
    assert alone.convert(path, times=8).peak_megabytes < 1.3 * alone.convert(path).peak_megabytes
