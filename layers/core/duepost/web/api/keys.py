"""/v1/keys"""

from flask import request

from duepost.access import keys, sign_in_links
from duepost.model.actor import Actor
from duepost.model.requests import PageQuery
from duepost.schemas.keys import IssuedKey, KeyPage, KeyView, NewKey, SignInLink
from duepost.web.api.routing import route


@route("POST", "/v1/keys", "manage_keys", status=201)
def create_key(body: NewKey, actor: Actor) -> IssuedKey:
    """Make an API key, for all accounts or for some.

    A key for some accounts can only make keys for those.
    """
    return keys.issue(body, actor)


@route("GET", "/v1/keys", "manage_keys")
def list_keys(query: PageQuery, actor: Actor) -> KeyPage:
    """List keys, the revoked ones too.

    A key for some accounts sees only the keys that reach no further.
    """
    return keys.page(query, actor)


@route("DELETE", "/v1/keys/{key_id}", "manage_keys")
def revoke_key(key_id: str, actor: Actor) -> KeyView:
    """Revoke a key. It stops working at once."""
    return keys.revoke(key_id, actor)


@route("POST", "/v1/keys/{key_id}/link", "manage_keys", status=201)
def create_sign_in_link(key_id: str, actor: Actor) -> SignInLink:
    """Get a link that signs one browser in to the console with this key.

    It works once, until it expires or this key or yours is revoked.
    """
    return sign_in_links.issue(key_id, request.host_url, actor)
