import random
import struct
from fractions import Fraction

import pytest

from duepost import aws, settings
from duepost.media import boxes, videos
from duepost.media.limits import MB, Unfit
from tests.media.files import PLACE, SECRET, box, played, tags, video
from tests.media.steps import check, converted, published, refusal, send, stored

FRAGMENTED = "frag_keyframe+empty_moov"


def places(data):
    return list(boxes.places(lambda start, end: data[start:end], len(data)))


def rebuilt(data):
    def read(start, end):
        return data[start:end]

    return bytes(videos.convert(read, len(data)).build(read))


def with_index(data, change):
    """Changes an index that comes last."""
    last = places(data)[-1]
    change(index := boxes.parse(b"moov", data[last.body :]))
    return data[: last.start] + index.encode()


def assert_clean_copy(got, sent):
    assert played(got) == played(sent)
    assert [place.kind for place in places(got)][:2] == [b"ftyp", b"moov"]
    assert "48.85" in tags(sent)
    assert "48.85" not in tags(got) and "creation_time" not in tags(got)
    assert not [each for each in (PLACE.encode(), b"loci", SECRET) if each in got]


def test_a_mov_is_published_without_its_location(world):
    assert_clean_copy(published(world, sent := video("mov"), "IMG_1.MOV"), sent)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"flags": "faststart"},
        {"kind": "mov", "flags": "use_metadata_tags"},
        {"flags": FRAGMENTED},
        {"flags": "frag_keyframe"},
        {"flags": f"{FRAGMENTED}+default_base_moof+global_sidx"},
        {"codec": "libx265", "colour": "yuv420p10le"},
        {"turn": 90, "size": (2000, 400), "seconds": 0.2},
        {"audio": None, "rate": Fraction(24000, 1001)},
        {"audio": ("aac", 44100, "mono"), "rate": 60},
        {"route": True},
    ],
    ids=str,
)
def test_picture_and_sound_stay_as_they_were(options):
    sent = video(**options) + box(b"uuid", bytes(16) + SECRET)
    assert_clean_copy(rebuilt(sent), sent)


def test_wide_offsets_and_a_tracks_own_metadata():
    def change(index):
        for track in index.all(b"trak"):
            track.children.append(boxes.Box(b"udta", box(b"\xa9xyz", SECRET)))
            table = track.one(b"mdia", b"minf", b"stbl", b"stco")
            rows = b"".join(struct.pack(">Q", *row) for row in table.table(">I"))
            table.kind, table.data = b"co64", table.data[:8] + rows

    sent = with_index(video(), change)
    assert_clean_copy(rebuilt(sent), sent)


def test_bytes_after_the_last_box_are_dropped():
    assert_clean_copy(rebuilt(sent := video() + SECRET), sent)


@pytest.mark.parametrize(
    ("key", "is_erased"), [(b"video-orientation", 0), (b"location.ISO6709", 1)]
)
def test_an_iphones_data_track_is_erased_only_if_it_has_a_location(key, is_erased):
    """Erasing passes the whole file through the function."""

    def change(index):
        media = index.all(b"trak")[-1].one(b"mdia")
        media.one(b"hdlr").data = bytes(8) + b"meta" + bytes(13)
        entry = box(b"mebx", bytes(8) + box(b"keys", b"com.apple.quicktime." + key))
        media.one(b"minf", b"stbl", b"stsd").data = (1).to_bytes(8) + entry

    got = rebuilt(with_index(video("mov", route=True), change))
    assert (b"mebx" in got, PLACE.encode() in got) == (False, not is_erased)


def test_what_no_track_plays_is_erased():
    whole = video(flags="faststart")
    last = places(whole)[-1]
    sent = whole[: last.start] + box(b"mdat", whole[last.body :] + SECRET)
    assert_clean_copy(rebuilt(sent), sent)


@pytest.mark.parametrize(("route", "copies"), [(False, 2), (True, 0)])
def test_s3_copies_the_parts_of_a_large_video_that_need_no_change(world, route, copies):
    sent = video(seconds=2, megabits=90, route=route)
    reference = send(world, sent, "oven.mp4")
    with world.aws_calls() as calls:
        checked = world.ok(check(world, reference))
    assert calls.count("UploadPartCopy") == copies
    assert_clean_copy(got := stored(reference), sent)
    assert (checked["size"], checked["content_type"]) == (len(got), "video/mp4")
    unfinished = aws.client("s3").list_multipart_uploads(Bucket=settings.get().media_bucket)
    assert "Uploads" not in unfinished


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"seconds": 400, "audio": None}, "lasts 400 seconds; Threads takes up to 300"),
        ({"seconds": 301, "audio": None, "flags": FRAGMENTED}, "lasts 301 seconds"),
        ({"rate": 240}, "has 240 frames a second; Threads takes 23 to 60"),
        ({"rate": 15, "flags": FRAGMENTED}, "has 15 frames a second"),
        ({"size": (2000, 400), "seconds": 0.2}, "is 2000 pixels wide"),
        ({"size": (660, 60)}, "Crop its long side"),
        ({"codec": "mpeg4"}, "has mp4v video"),
        ({"colour": "yuv444p"}, "4:2:0"),
        ({"codec": "libx265", "colour": "yuv422p"}, "4:2:0"),
        ({"megabits": 130}, "Threads takes up to 100"),
        ({"kind": "mov", "audio": ("pcm_s16le", 48000, "stereo")}, "Threads takes AAC"),
        ({"audio": ("mp3", 48000, "stereo")}, "has MPEG audio"),
        ({"audio": ("aac", 48000, "5.1")}, "has 6 audio channels"),
        ({"audio": ("aac", 96000, "stereo")}, "96,000 Hz"),
        ({"rate": 120, "codec": "mpeg4"}, "30 frames a second. It has mp4v video"),
        ({"route": True, "flags": FRAGMENTED}, "may hold its location"),
    ],
    ids=str,
)
def test_what_threads_would_refuse_is_refused_when_scheduled(world, options, said):
    assert said in refusal(world, video(**options), "oven.mp4")


def test_a_video_of_exactly_five_minutes_passes(world):
    sent = video(seconds=300, rate=24, audio=None)
    assert len(played(converted(world, sent, "oven.mp4"))[1]) == 300 * 24


def test_a_route_that_there_is_no_time_to_erase_is_refused():
    data, size = video(route=True, seconds=60, audio=None), 401 * MB
    data += (size - len(data)).to_bytes(4) + b"free"
    with pytest.raises(Unfit, match="may hold its location"):
        videos.convert(lambda start, end: data[start:end].ljust(end - start, b"\0"), size)


@pytest.mark.parametrize("flags", ["", "faststart", FRAGMENTED])
def test_a_video_that_is_cut_short_is_refused(world, flags):
    whole = video(flags=flags)
    for length in 40, len(whole) // 2, len(whole) - 9:
        assert "damaged or cut short" in refusal(world, whole[:length], "oven.mp4")


def test_an_index_that_points_outside_the_media_is_refused():
    def change(index):
        table = index.one(b"trak", b"mdia", b"minf", b"stbl", b"stco")
        table.data = table.data[:-4] + (10 * MB).to_bytes(4)

    with pytest.raises(Unfit, match="damaged"):
        rebuilt(with_index(video(), change))


@pytest.mark.parametrize("flags", ["faststart", FRAGMENTED])
def test_a_damaged_index_is_converted_or_refused(flags):
    whole, chance, refused = video(flags=flags), random.Random(1), 0
    end = next(place.body for place in places(whole) if place.kind == b"mdat")
    for _ in range(2000):
        data = bytearray(whole)
        data[chance.randrange(end)] = chance.choice([0, 1, 255, chance.randrange(256)])
        try:
            assert b"moov" in rebuilt(bytes(data))
        except Unfit:
            refused += 1
    assert refused
