"""Makes a photo one that Threads takes: upright, sRGB, small enough, and without metadata."""

import io
import math
import struct
import warnings
from itertools import islice

import pillow_heif
from PIL import ExifTags, Image, ImageSequence, TiffImagePlugin, WebPImagePlugin

from duepost.media import colours, stripping
from duepost.media.limits import DAMAGED, MAX_RATIO, MB, Unfit

# A camera of "100 megapixels" has up to 102 million.
MAX_PIXELS = 105_000_000
THREADS_BYTES = 8 * MB
# Threads scales anything wider down to this.
THREADS_WIDTH = 1440

_DECODERS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF")
# In the other formats, further frames are pages, previews or depth maps.
_MAY_BE_ANIMATED = ("PNG", "WEBP", "AVIF")
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)
_TOO_LARGE = "has over 100 megapixels. Scale it down: Threads shows it 1440 pixels wide."
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)
_GREYS = ("1", "L", "LA", "I", "I;16", "I;16B", "F")

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels, and `MAX_PIXELS` is the limit here.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
_MAX_PREVIEWS = 8


class _StillWebP(WebPImagePlugin.WebPImageFile):
    """Pillow keeps two frames for the sake of animation, which is 800 MB for the largest photo."""

    def load_prepare(self) -> None:
        vars(self).pop("_decoder", None)  # By now it has handed over the pixels.
        super().load_prepare()


def convert(data: bytes, ending: str) -> bytes:
    """Gives a PNG for the ending png, else a JPEG. Raises `Unfit`."""
    try:
        return _convert(data, ending)
    except Image.DecompressionBombError:
        raise Unfit(_TOO_LARGE) from None
    except _DECODING_ERRORS:
        raise Unfit(DAMAGED) from None


def _convert(data: bytes, ending: str) -> bytes:
    stripped = None
    if data.startswith(b"\xff\xd8"):
        stripped = stripping.jpeg(data)
        stripped = stripped if ending == "jpg" else None
    elif data.startswith(b"\x89PNG"):
        # Pillow would refuse a sound picture for a long text chunk.
        data = stripping.png(data, also=(b"iCCP", b"eXIf", b"acTL", b"fcTL"))
        stripped = stripping.png(data) if ending == "png" else None
    image: Image.Image = Image.open(io.BytesIO(data), formats=_DECODERS)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        _skip_previews(image)
    _check(image)
    if image.format == "WEBP":
        image = _StillWebP(io.BytesIO(data))
    profile = colours.profile_of(image)
    if image.format == "TIFF":
        image.load()  # This turns it upright.
    orientation = _orientation(image)
    if (
        stripped
        and len(stripped) <= THREADS_BYTES
        and orientation not in _TURNS
        and image.mode != "CMYK"
        and colours.is_srgb(profile, _colour_mode(image))
    ):
        image.draft(None, (1, 1))
        image.load()  # Only decoding shows that it is whole.
        return stripped
    scale = min(1, THREADS_WIDTH / (image.height if orientation in _SIDEWAYS else image.width))
    size = _scaled(image, scale)
    image.draft(None, size)
    image = _reduced(image, size).resize(size, Image.Resampling.LANCZOS)
    if orientation in _TURNS:
        image = image.transpose(_TURNS[orientation])
    image = _in_srgb(image, profile, keeps_transparency=ending == "png")
    while len(encoded := _encoded(image, ending)) > THREADS_BYTES:
        scale = 0.97 * math.sqrt(THREADS_BYTES / len(encoded))
        image = image.resize(_scaled(image, scale), Image.Resampling.LANCZOS)
    return encoded


def _skip_previews(image: TiffImagePlugin.TiffImageFile) -> None:
    """A camera's raw file is a TIFF too, in which only the previews can be read."""
    for page in islice(ImageSequence.Iterator(image), _MAX_PREVIEWS):
        if not page.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
            return
    raise Unfit("shows only a small preview, as a raw file does. Export it as a JPEG.")


def _check(image: Image.Image) -> None:
    """Needs only the header, so a small file that claims a vast picture costs nothing."""
    short, long = sorted(image.size)
    if short * long > MAX_PIXELS:
        raise Unfit(_TOO_LARGE)
    if long > MAX_RATIO * short:
        raise Unfit(
            f"is {image.width} by {image.height} pixels; Threads takes shapes up to {MAX_RATIO}:1. "
            f"Crop its long side to {MAX_RATIO * short} pixels."
        )
    if image.format in _MAY_BE_ANIMATED and getattr(image, "is_animated", False):
        raise Unfit("is animated, and Threads would show it still. Convert it to MP4.")


def _orientation(image: Image.Image) -> int | None:
    if image.format == "PNG":
        image.load()  # Its EXIF may come last, and a failure here must not pass for bad EXIF.
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except _DECODING_ERRORS:
        return None


def _scaled(image: Image.Image, scale: float) -> tuple[int, int]:
    """Rounds the short side up and the long side down, so the shape stays within the limit."""
    short = min(image.size)
    width, height = (
        (math.ceil if side == short else math.floor)(round(side * scale, 6)) for side in image.size
    )
    return width, height


def _colour_mode(image: Image.Image) -> str:
    return "L" if image.mode in _GREYS else "CMYK" if image.mode == "CMYK" else "RGB"


def _reduced(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """In 8 bits, and nearer to `size`. It goes strip by strip, since a whole copy takes 400 MB."""
    factor = max(1, image.width // size[0] // 2)
    mode = _colour_mode(image) + ("A" if image.has_transparency_data else "")
    reduced = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    for top in range(0, image.height, rows := 128 * factor):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        # Pillow's own conversion would clip these to white, or to black.
        if strip.mode.startswith("I"):
            strip = strip.convert("I").point(lambda level: level / 257)
        elif strip.mode == "F":
            strip = strip.point(lambda level: level * 255)
        reduced.paste(strip.convert(mode).reduce(factor), (0, top // factor))
    image.close()
    return reduced


def _in_srgb(image: Image.Image, profile: bytes | None, *, keeps_transparency: bool) -> Image.Image:
    if not image.has_transparency_data:
        return colours.to_srgb(image, profile)
    alpha, opaque = image.getchannel("A"), image.convert(_colour_mode(image))
    opaque = colours.to_srgb(opaque, profile)
    if keeps_transparency:
        opaque.putalpha(alpha)
        return opaque
    return Image.composite(opaque, Image.new("RGB", image.size, "white"), alpha)


def _encoded(image: Image.Image, ending: str) -> bytes:
    file = io.BytesIO()
    image.info = {}  # Pillow would write some of it back.
    if ending == "png":
        image.save(file, "PNG")
    else:
        image.save(file, "JPEG", quality=92, subsampling="4:4:4")  # Threads compresses it again.
    return file.getvalue()
