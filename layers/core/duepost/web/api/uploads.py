"""/v1/uploads"""

from duepost.media import uploads
from duepost.model.actor import Actor
from duepost.schemas.uploads import CheckedUpload, NewUpload, UploadForm
from duepost.web.api.routing import route


@route("POST", "/v1/uploads", "upload", status=201)
def start_upload(body: NewUpload, actor: Actor) -> UploadForm:
    """Get a form that uploads one file.

    Once the file is sent, give the reference as the `url` of a media item.
    """
    return uploads.start(body.name, body.size, body.content_type, actor, body.fingerprint)


@route("POST", "/v1/uploads/{reference}/check", "upload")
def check_upload(reference: str, actor: Actor) -> CheckedUpload:
    """Check an uploaded file against Threads' limits, and convert it.

    Scheduling a post with the file does the same, if it is yet to be done.
    """
    return uploads.check(reference, actor)
