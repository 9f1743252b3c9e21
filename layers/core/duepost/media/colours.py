"""From a photo's own colour space to sRGB."""

import io
import struct
from itertools import product

from PIL import Image, ImageChops, ImageCms

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
# A HEIC may name its primaries by their number in ITU-T H.273, in place of a profile. These are
# red, green and blue in XYZ under D50, for BT.2020 and Display P3.
_PRIMARIES = {
    9: ((0.6735, 0.2790, -0.0019), (0.1657, 0.6753, 0.0300), (0.1250, 0.0456, 0.7969)),
    12: ((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)),
}
# sRGB profiles of different makers differ by a few levels in 255.
_SAME_WITHIN = 3


def profile_of(image: Image.Image) -> bytes | None:
    primaries = image.info.get("nclx_profile", {}).get("color_primaries")
    named = with_primaries(primaries) if primaries in _PRIMARIES else None
    return image.info.get("icc_profile") or named


def with_primaries(number: int) -> bytes:
    """The sRGB profile, with other primaries."""
    profile = bytearray(_SRGB.tobytes())
    for tag, colour in zip((b"rXYZ", b"gXYZ", b"bXYZ"), _PRIMARIES[number], strict=True):
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(each * 2**16) for each in colour))
    return bytes(profile)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Takes L, RGB or CMYK. A profile that can't be used is ignored, as viewers ignore it."""
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            return ImageCms.buildTransform(source, _SRGB, image.mode, "RGB").apply(image)
        except (OSError, ImageCms.PyCMSError):
            pass
    return image.convert("RGB")


def is_srgb(profile: bytes | None, mode: str) -> bool:
    """Judged by what the profile does to colours, since its name can be anything."""
    grid = bytes(level for colour in product(range(0, 256, 51), repeat=3) for level in colour)
    sample = Image.frombytes("RGB", (len(grid) // 3, 1), grid).convert(mode)
    change = ImageChops.difference(to_srgb(sample, profile), sample.convert("RGB"))
    return max(change.tobytes()) <= _SAME_WITHIN
