"""/v1/changes"""

import msgspec

from duepost.model.actor import Actor
from duepost.model.bulk_changes import ChangeRequest, PreviewRequest
from duepost.scheduling import bulk_changing
from duepost.schemas.bulk_changes import ChangedPost, ChangedPosts, ChangePreview
from duepost.web.api.posts import refusals
from duepost.web.api.routing import route


@route("POST", "/v1/changes/preview", "edit")
def preview_change(body: PreviewRequest, actor: Actor) -> ChangePreview:
    """Say what shifting, cancelling, labelling or approving many posts would do.

    It changes nothing. Repeat the request with each reply's cursor until that is null.
    """
    page = bulk_changing.preview(body, actor)
    errors = refusals(page.refused)
    return ChangePreview(page.planned, page.unchanged, errors, page.idempotency_key, page.cursor)


@route("POST", "/v1/changes", "edit")
def apply_change(body: ChangeRequest, actor: Actor) -> ChangedPosts:
    """Make a previewed change to up to 100 of its posts.

    A post that has changed since the preview is left. A repeat changes no post twice.
    """
    revisions = {post.id: post.revision for post in body.posts}
    done = bulk_changing.apply(body.change, revisions, body.idempotency_key, actor)
    items = msgspec.convert(done.posts, list[ChangedPost], from_attributes=True)
    return ChangedPosts(items, refusals(done.refused))
