"""/v1/keys"""

from duepost.access import keys
from duepost.model.actor import Actor
from duepost.model.requests import PageQuery
from duepost.schemas.keys import IssuedKey, KeyPage, KeyView, NewKey
from duepost.web.api.routing import route


@route("POST", "/v1/keys", "manage_keys", status=201)
def create_key(body: NewKey, actor: Actor) -> IssuedKey:
    """Make an API key."""
    return keys.issue(body, actor)


@route("GET", "/v1/keys", "manage_keys")
def list_keys(query: PageQuery, actor: Actor) -> KeyPage:
    """List keys, the revoked ones too."""
    return keys.page(query, actor)


@route("DELETE", "/v1/keys/{key_id}", "manage_keys")
def revoke_key(key_id: str, actor: Actor) -> KeyView:
    """Revoke a key. It stops working at once."""
    return keys.revoke(key_id, actor)
