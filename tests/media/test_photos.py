import random
import struct

import pytest
from PIL import Image, ImageChops, ImageCms, ImageOps, ImageStat, PngImagePlugin

from duepost.media import colours, photos
from duepost.media.limits import MB, Unfit
from tests.media.files import SECRET, exif, opened, saved, scene, video
from tests.media.steps import converted, published, refusal

SCENE = scene()
XMP = b"<x:xmpmeta xmlns:x='adobe:ns:meta/'>%s</x:xmpmeta>" % SECRET
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
KINDS = {"JPEG": "jpg", "PNG": "png", "HEIF": "heic", "WEBP": "webp", "AVIF": "avif", "TIFF": "tif"}


def looks_like(data, expected):
    image = opened(data).convert("RGB")
    assert image.size == expected.size
    return max(ImageStat.Stat(ImageChops.difference(image, expected.convert("RGB"))).mean) < 8


def near(colour, expected):
    return max(abs(one - other) for one, other in zip(colour, expected, strict=True)) <= 4


@pytest.mark.parametrize("kind", KINDS)
def test_a_phones_photo_is_published_upright_and_without_its_location(world, kind):
    sent = saved(SCENE, kind, exif=exif(6), xmp=XMP, **({"quality": 95} if kind == "JPEG" else {}))
    assert SECRET in sent
    got = published(world, sent, f"IMG_1.{KINDS[kind].upper()}")
    assert opened(got).format == ("PNG" if kind == "PNG" else "JPEG")
    assert looks_like(got, SCENE.transpose(Image.Transpose.ROTATE_270))
    assert (SECRET in got, dict(opened(got).getexif())) == (False, {})


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_as_a_viewer_would(orientation):
    sent = saved(SCENE, exif=exif(orientation))
    assert looks_like(photos.convert(sent, "jpg"), ImageOps.exif_transpose(opened(sent)))


def test_a_48_megapixel_jpeg_is_scaled_down_and_published(world):
    sent = saved(scene(8064, 6048, grain=22), quality=95)
    assert len(sent) > 20 * MB
    got = published(world, sent)
    assert (opened(got).size, len(got) < 8 * MB) == ((1440, 1080), True)


@pytest.mark.parametrize(
    ("size", "orientation", "expected"),
    [((3000, 2000), 6, (1440, 2160)), ((3010, 301), 3, (1440, 144)), ((100, 80), 3, (100, 80))],
)
def test_it_is_scaled_only_to_the_width_that_threads_shows(size, orientation, expected):
    sent = saved(scene(*size), exif=exif(orientation))
    assert opened(photos.convert(sent, "jpg")).size == expected


def test_a_tall_png_is_scaled_further_until_it_fits():
    got = photos.convert(saved(scene(1440, 3600, grain=60), "PNG", compress_level=1), "png")
    assert (opened(got).format, 6 * MB < len(got) <= 8 * MB) == ("PNG", True)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_that_needs_no_change_loses_only_its_metadata(world, options):
    wide = scene(2000, 1000)
    sent = saved(wide, exif=exif(), xmp=XMP, comment=SECRET, icc_profile=SRGB, **options)
    iptc = b"Photoshop 3.0\0" + SECRET
    sent = sent[:2] + b"\xff\xed" + (len(iptc) + 2).to_bytes(2) + iptc + sent[2:] + video()
    assert converted(world, sent) == saved(wide, **options)


def test_a_jpegs_second_picture_is_dropped():
    sent = saved(SCENE, "MPO", save_all=True, append_images=[SCENE.rotate(9)], exif=exif())
    assert photos.convert(sent, "jpg") == saved(SCENE)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "L"])
def test_a_png_that_needs_no_change_loses_only_its_metadata(mode):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Place", SECRET.decode())
    notes.add_itxt("XML:com.adobe.xmp", "a" * 2 * MB, zip=True)
    sent = saved(SCENE.convert(mode), "PNG", pnginfo=notes, exif=exif()) + SECRET
    assert photos.convert(sent, "png") == saved(SCENE.convert(mode), "PNG")


def test_damaged_metadata_does_not_cost_the_picture():
    sent = saved(SCENE, exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")
    assert photos.convert(sent, "jpg") == saved(SCENE)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {"icc_profile": colours.with_primaries(12)}) for kind in KINDS),
        ("HEIF", {"color_primaries": 12, "transfer_characteristics": 13}),
    ],
)
def test_display_p3_becomes_srgb(kind, options):
    sent = saved(Image.new("RGB", (64, 64), (200, 100, 50)), kind, **options)
    got = opened(photos.convert(sent, "png" if kind == "PNG" else "jpg"))
    # By the matrix of CSS Color 4.
    assert near(got.getpixel((9, 9)), (215, 93, 31))
    assert "icc_profile" not in got.info


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_becomes_rgb(kind):
    got = photos.convert(saved(SCENE.convert("CMYK"), kind), "jpg")
    assert (opened(got).mode, looks_like(got, SCENE)) == ("RGB", True)


def test_cmyk_goes_through_its_profile():
    # A press whose cyan is a grey of L* 50: one table, with two points for each ink.
    ramp = bytes(range(256))
    table = (
        b"mft1"
        + bytes(4)
        + bytes([4, 3, 2, 0])
        + struct.pack(">9i", *[1 << 16, 0, 0, 0] * 2, 1 << 16)
    )
    table += (
        ramp * 4
        + b"".join(bytes([light, 128, 128]) for light in [255, *[0] * 7, 128, *[0] * 7])
        + ramp * 3
    )
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    profile = header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    sent = saved(Image.new("CMYK", (64, 64), (255, 0, 0, 0)), icc_profile=profile)
    assert near(opened(photos.convert(sent, "jpg")).getpixel((9, 9)), (119, 119, 119))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_and_not_clipped(kind):
    grey = SCENE.convert("L")
    deep = grey.convert("I").point(lambda level: level * 257).convert("I;16")
    assert looks_like(photos.convert(saved(deep, kind), "jpg"), grey)


@pytest.mark.parametrize("mode", ["1", "P", "PA", "LA", "F", "LAB", "YCbCr"])
def test_a_tiff_of_any_mode_is_taken(mode):
    base = SCENE.convert("P") if mode == "PA" else SCENE
    image = base.convert(mode)
    sent = image.point(lambda level: level / 255) if mode == "F" else image
    expected = SCENE if mode == "LAB" else image
    got = photos.convert(saved(sent, "TIFF", compression="tiff_lzw"), "jpg")
    assert looks_like(got, expected)


def test_transparency_stays_in_a_png_and_is_white_in_a_jpeg():
    image = SCENE.convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 600, 50))
    turned = opened(photos.convert(saved(image, "PNG", exif=exif(3)), "png"))
    assert (turned.getpixel((9, 390))[3], turned.getpixel((9, 9))[3]) == (0, 255)
    assert near(opened(photos.convert(saved(image, "WEBP"), "jpg")).getpixel((9, 9)), [255] * 3)


def test_a_photo_with_the_wrong_ending_is_taken_for_what_it_is(world):
    assert looks_like(converted(world, saved(SCENE, "HEIF"), "loaf.jpg"), SCENE)


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "AVIF"])
def test_an_animation_is_refused_and_not_posted_as_a_still(world, kind):
    sent = saved(SCENE, kind, save_all=True, append_images=[SCENE.rotate(9)])
    assert "is animated" in refusal(world, sent)


@pytest.mark.parametrize("size", [(101, 10), (10, 101)])
def test_too_long_a_shape_is_refused(world, size):
    assert "Crop its long side to 100" in refusal(world, saved(SCENE.resize(size)))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_is_cut_short_is_refused(world, kind):
    whole = saved(SCENE, kind)
    for length in 30, 3000, len(whole) - 100:
        assert "damaged or cut short" in refusal(world, whole[:length], f"a.{KINDS[kind]}")


@pytest.mark.parametrize("kind", ["BMP", "GIF", "JPEG2000", "EPS", "ICO"])
def test_no_other_decoder_is_used(kind):
    with pytest.raises(Unfit):
        photos.convert(saved(SCENE, kind), "jpg")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_photo_is_converted_or_refused(kind):
    whole, chance, refused = saved(scene(64, 48), kind, exif=exif(6)), random.Random(1), 0
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(min(len(data), 700))] = chance.randrange(256)
        try:
            assert opened(photos.convert(bytes(data), "jpg")).format == "JPEG"
        except Unfit:
            refused += 1
    assert refused
