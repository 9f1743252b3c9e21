"""/v1/app"""

from flask import request

from duepost.accounts import meta_app
from duepost.model.actor import Actor
from duepost.schemas.accounts import AppView, NewApp
from duepost.web.api.routing import route


@route("GET", "/v1/app", "manage_app")
def get_app(actor: Actor) -> AppView:
    """Show the Meta app's id, and the URLs for Meta's dashboard."""
    return meta_app.show(request.host_url, actor)


@route("PUT", "/v1/app", "manage_app")
def set_app(body: NewApp, actor: Actor) -> AppView:
    """Set the Threads id and secret of your Meta app."""
    return meta_app.store(body, request.host_url, actor)


@route("DELETE", "/v1/app", "manage_app")
def forget_app(actor: Actor) -> AppView:
    """Erase the Meta app's id and secret. Connected accounts go on working."""
    return meta_app.forget(request.host_url, actor)
