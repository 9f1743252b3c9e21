"""The two calls that the console's script makes around sending a file straight to the bucket."""

from flask import g, request
from flask.typing import ResponseReturnValue

from duepost.media import uploads
from duepost.web.console.site import page
from duepost.web.replies import json_reply


@page("POST", "/uploads", "upload")
def start_upload() -> ResponseReturnValue:
    form = request.form
    size = form.get("size", 0, type=int)
    name, fingerprint = form.get("name", ""), form.get("fingerprint")
    return json_reply(uploads.start(name, size, form.get("type", ""), g.actor, fingerprint))


@page("POST", "/uploads/check", "upload")
def check_upload() -> ResponseReturnValue:
    return json_reply(uploads.check(request.form.get("reference", ""), g.actor))
