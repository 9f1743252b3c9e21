"""What a user of the API does with a file."""

import io
from urllib.parse import urlsplit

from PIL import Image

from duepost import aws, settings
from duepost_tools.local.aws.sandbox import answer_http


def start(world, data, name="loaf.jpg", content_type=""):
    about = {"name": name, "size": len(data), "content_type": content_type}
    return world.ok(world.api.post("/v1/uploads", json=about))


def put(key, data):
    aws.client("s3").put_object(Bucket=settings.get().media_bucket, Key=key, Body=data)


def send(world, data, name="loaf.jpg"):
    """Gives the reference, unchecked."""
    form = start(world, data, name)
    put(form["fields"]["key"], data)
    return form["reference"]


def check(world, reference):
    return world.api.post(f"/v1/uploads/{reference}/check")


def create(world, media, **query):
    return world.api.post("/v1/posts", json={"account": "bakery", "media": media}, params=query)


def files():
    listed = aws.client("s3").list_objects_v2(Bucket=settings.get().media_bucket)
    return [f"upload:{each['Key']}" for each in listed.get("Contents", [])]


def stored(reference):
    place = {"Bucket": settings.get().media_bucket, "Key": reference.removeprefix("upload:")}
    return aws.client("s3").get_object(**place)["Body"].read()


def converted(world, data, name="loaf.jpg"):
    return stored(world.ok(check(world, send(world, data, name)))["reference"])


def published(world, data, name="loaf.jpg"):
    """Gives the file that Threads gets."""
    post_id = world.add(media=[{"url": send(world, data, name)}])
    world.run(90)
    assert world.get(post_id)["state"] == "published"
    params = world.fake.live[-1].params
    link = urlsplit(params.get("image_url") or params["video_url"])
    return answer_http("GET", f"{link.path}?{link.query}", [], b"")[2]


def refusal(world, data, name="loaf.jpg"):
    reply = create(world, [{"url": send(world, data, name)}])
    assert reply.status_code == 422, reply.text
    return reply.json()["errors"][0]["message"]


def picture(kind="JPEG", size=(40, 30)):
    file = io.BytesIO()
    Image.new("RGB", size).save(file, kind)
    return file.getvalue()


def upload(world, data=None):
    return [{"url": send(world, data or picture())}]
