"""Undoes an import: cancels the posts that it made, and reverts those that it updated."""

from msgspec.structs import replace

from duepost import clock, parallel
from duepost.access import policy
from duepost.errors import Conflict, Forbidden, Invalid
from duepost.model import actions, imported
from duepost.model.actor import Actor
from duepost.model.imported import Editable
from duepost.model.post import Post
from duepost.publishing import enqueue
from duepost.scheduling import changing, import_history
from duepost.scheduling.slots import allocation
from duepost.schemas.imports import Undo, Undone, UndonePost
from duepost.store import accounts, import_records, posts
from duepost.store.import_records import Import, Replaced
from duepost.telemetry import log


def undo(import_id: str, request: Undo, actor: Actor) -> Undone:
    """Undoes one batch's posts. A repeat changes nothing more, and gives the same results."""
    found = import_history.permitted(import_id, actor, "import")
    if not request.dry_run and _may_stop(found, actor):  # It then takes no further batch.
        found = import_records.imports.change(
            found.id, lambda old: replace(old, undone_at=old.undone_at or clock.now())
        )
    batch_ids = list(found.batches)
    if request.cursor and request.cursor not in batch_ids:
        raise Invalid.at("cursor", "This is not a cursor from an earlier reply.")
    batch_id, *later = batch_ids[batch_ids.index(request.cursor) if request.cursor else 0 :]
    its_posts = posts.repo.find_many(import_records.batches.get(batch_id).post_ids)
    wanted = [import_records.replaced_id(found.id, post.id) for post in its_posts]
    earlier = {each.id: each for each in import_records.replaced.find_many(wanted)}
    results = parallel.each(
        lambda it: _undo_post(found.id, it[0], earlier.get(it[1]), actor, request.dry_run),
        list(zip(its_posts, wanted, strict=True)),
    )
    if not request.dry_run:
        moves = [(post, new) for post, (_, new) in zip(its_posts, results, strict=True) if new]
        allocation.note(accounts.repo.get(found.account), moves)
        log.info("import undone", import_id=found.id, posts=len(moves), by=actor.label)
    return Undone([result for result, _ in results], later[0] if later else None)


def _may_stop(found: Import, actor: Actor) -> bool:
    """An author must not stop an import of which they can undo nothing."""
    if policy.allows(actor, "cancel", found.account):
        return True
    first = import_records.batches.get(next(iter(found.batches)))
    its_posts = posts.repo.find_many(first.post_ids)
    return any(policy.is_author_of(actor, post) for post in its_posts)


def _undo_post(
    import_id: str, post: Post, earlier: Replaced | None, actor: Actor, dry_run: bool
) -> tuple[UndonePost, Post | None]:
    def decide(post: Post) -> Post:
        if post.state == "cancelled" or (earlier and earlier.values == Editable.of(post)):
            return post
        changing.authorize(post, "edit" if earlier else "cancel", actor)
        imported.require_undoable(post, import_id)
        if earlier:
            after = _reverted(post, earlier, actor)
        elif post.imported and post.imported.did == "create":
            after = imported.marked(actions.cancel(post, clock.now(), actor), import_id, "undo")
        else:
            raise Conflict("What it was before the import is no longer kept.")
        return changing.checked(post, after, dry_run=dry_run)

    text = post.contents[0].text
    try:
        after = decide(post) if dry_run else posts.repo.change(post.id, decide, enqueue.save)
    except (Conflict, Forbidden, Invalid) as error:
        return UndonePost(post.id, "kept", text, str(error)), None
    if earlier and after.revision > post.revision and not dry_run:
        import_records.row_posts.discard(earlier.row_id)
    result = UndonePost(post.id, "cancelled" if after.state == "cancelled" else "reverted", text)
    return result, after if after.revision > post.revision else None


def _reverted(post: Post, earlier: Replaced, actor: Actor) -> Post:
    now, at = clock.now(), earlier.values.scheduled_at
    if at and at != post.scheduled_at and at < now:
        raise Conflict("The time that it had before the import has passed.")
    post, mark = imported.with_values(post, earlier.values, now, actor), earlier.mark
    # The import before has the post as it left it again, so it can be undone in its turn.
    if mark and not earlier.was_edited:
        mark = replace(mark, revision=post.revision)
    return replace(post, imported=mark)
