"""Photos and videos, made by real encoders."""

import io
import random
import tempfile
from fractions import Fraction
from functools import cache

import av
import pillow_heif
from PIL import ExifTags, Image, ImageChops, ImageDraw

PLACE = "+48.8577+002.2950/"
SECRET = b"Rue Secrete"


def scene(width=600, height=400, grain=12):
    """Like a photo to an encoder: detail at every scale, hard edges, and a sensor's grain."""
    chance = random.Random(1)

    def noise(across):
        size = max(1, across), max(1, across * height // width)
        return Image.frombytes("RGB", size, chance.randbytes(size[0] * size[1] * 3))

    image = noise(6)
    for across, share in (24, 0.3), (96, 0.2), (width // 8, 0.15):
        layer = noise(across)
        image = Image.blend(image.resize(layer.size, Image.Resampling.BICUBIC), layer, share)
    image = image.resize((width, height), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for _ in range(40):
        ends = [(chance.randrange(width), chance.randrange(height)) for _ in range(2)]
        draw.line(ends, tuple(chance.randbytes(3)), 1 + width // 400)
    specks = Image.frombytes("L", image.size, chance.randbytes(width * height))
    return ImageChops.add(image, specks.point(lambda level: level * grain // 256).convert("RGB"))


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    if kind == "HEIF":
        # In tiles, as phones write it.
        tiles = {"tile_size": 512} if image.width > 1024 else {}
        options = {"quality": 50, "enc_params": {"preset": "ultrafast"}} | tiles | options
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def exif(orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags[ExifTags.Base.Artist] = SECRET.decode()
    tags[ExifTags.IFD.GPSInfo] = {1: "N", 2: (48.0, 51.0, 27.0)}
    return tags.tobytes()


def opened(data):
    return Image.open(io.BytesIO(data))


def box(kind, body):
    return (len(body) + 8).to_bytes(4) + kind + body


@cache
def video(
    kind="mp4",
    *,
    seconds=1,
    rate=30,
    size=(64, 48),
    codec="libx264",
    colour="yuv420p",
    audio=("aac", 48000, "stereo"),
    flags="",
    turn=0,
    route=False,
    megabits=0,
):
    """It has a location, and its index comes last unless the flags say otherwise."""
    with tempfile.NamedTemporaryFile() as file:
        with av.open(file.name, "w", kind, options={"movflags": flags} if flags else {}) as out:
            out.metadata.update(location=PLACE, creation_time="2027-01-01T10:00:00Z")
            options = {"preset": "ultrafast", "g": "15"} if codec.startswith("libx") else {}
            if codec == "libx265":
                options["x265-params"] = "log-level=none"
            if kilobits := megabits * 1000:
                steady = f"bitrate={kilobits}:vbv-maxrate={kilobits}:vbv-bufsize={kilobits}"
                options["x264-params"] = f"nal-hrd=cbr:{steady}"
            picture = out.add_stream(codec, rate, options)
            (picture.cctx.width, picture.cctx.height), picture.cctx.pix_fmt = size, colour
            if turn:
                picture.set_display_rotation(turn)
            sound = audio and out.add_stream(audio[0], audio[1], layout=audio[2])
            text = route and out.add_mux_stream("mov_text", time_base=Fraction(1, 1000))
            base = scene(*size)
            frames = [av.VideoFrame.from_image(ImageChops.offset(base, n)) for n in range(8)]
            for number in range(round(seconds * rate)):
                frame = frames[number % 8]
                frame.pts, frame.time_base = number, 1 / Fraction(rate)
                out.mux(picture.encode(frame))
                if sound:
                    out.mux(sound.encode(_silence(audio, rate, number)))
                if text and number % 10 == 0:
                    packet = av.Packet(len(PLACE).to_bytes(2) + PLACE.encode())
                    packet.stream, packet.time_base = text, 1 / Fraction(rate)
                    packet.pts, packet.dts, packet.duration = number, number, 10
                    out.mux(packet)
            for stream in filter(None, (picture, sound)):
                out.mux(stream.encode())
        return file.read()


def _silence(audio, rate, number):
    _, hertz, layout = audio
    frame = av.AudioFrame("s16", layout, int(hertz / rate))
    frame.planes[0].update(bytes(frame.planes[0].buffer_size))
    frame.sample_rate, frame.pts = hertz, number * frame.samples
    return frame


def played(data):
    """What FFmpeg finds in a video: each packet of picture and sound, and how it is turned."""
    with av.open(io.BytesIO(data)) as file:
        streams = [*file.streams.video, *file.streams.audio]
        packets = [(each.stream.type, each.pts, bytes(each)) for each in file.demux(streams)]
    with av.open(io.BytesIO(data)) as file:
        return packets, [frame.rotation for frame in file.decode(video=0)]


def tags(data):
    with av.open(io.BytesIO(data)) as file:
        return str([file.metadata, *(stream.metadata for stream in file.streams)])
