"""Records what each import does, and lists the recent ones."""

from collections.abc import Sequence

from msgspec.structs import replace

from duepost import clock, ids
from duepost.access import policy
from duepost.access.policy import Action
from duepost.accounts.account_queries import authorized
from duepost.errors import Conflict, Invalid, NotFound
from duepost.model import imported
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.imported import Editable
from duepost.model.post import Post
from duepost.publishing import enqueue
from duepost.schemas.imports import Batch, ImportPage, ImportQuery, ImportView
from duepost.store import import_records
from duepost.store.import_records import Import, ImportBatch, Replaced, RowPost
from duepost.store.repository import MAX_ID_LENGTH

_MAX_BATCHES = 2_000


def id_for(chosen: str | None, account: Account, actor: Actor) -> str:
    """An id that a key for some accounts chose holds for one account, so no two clients meet."""
    if not chosen or actor.accounts is None:
        return chosen or ids.new()
    begun = import_records.imports.find(chosen)
    return chosen if begun and begun.account == account.id else _for_account(chosen, account.id)


def _for_account(chosen: str, account_id: str) -> str:
    """No request can choose an id with a dot."""
    return f"{chosen}.{account_id}"


def record(
    import_id: str, batch: Batch, post_ids: Sequence[str], account: Account, actor: Actor
) -> None:
    """Comes before the batch's posts are stored."""
    now, batch_id = clock.now(), ids.derived(" ".join([import_id, *(it.key for it in batch.rows)]))
    stored = import_records.batches.upsert(
        ImportBatch(id=batch_id, created_at=now),
        lambda old: replace(old, post_ids=tuple(dict.fromkeys((*old.post_ids, *post_ids)))),
    )

    def extended(old: Import) -> Import:
        if old.undone_at:
            raise Conflict("This import was undone. To bring its posts back, start a new one.")
        if old.account != account.id or len(old.batches) >= _MAX_BATCHES:
            raise Invalid.at("import_id", "This import is full, or another account's.")
        return replace(old, batches=old.batches | {batch_id: len(stored.post_ids)})

    new = Import(
        id=import_id,
        created_at=now,
        account=account.id,
        name=batch.name,
        timezone=batch.timezone,
        by=actor.name,
        batches={},
    )
    import_records.imports.upsert(new, extended)


def save_update(import_id: str, row_id: str, before: Post, after: Post) -> Post | None:
    """Keeps what the post was, for an undo. None if the post has changed since it was read."""
    earlier = Replaced(
        id=import_records.replaced_id(import_id, before.id),
        created_at=clock.now(),
        values=Editable.of(before),
        mark=before.imported,
        was_edited=imported.is_edited(before),
        row_id=row_id,
    )
    is_again = before.imported and before.imported.id == import_id
    import_records.replaced.upsert(
        earlier, lambda old: old if is_again else replace(earlier, version=old.version)
    )
    if (stored := enqueue.save(after)) and row_id != after.id:
        # Without this, the row would be new again once its post has gone out.
        link = RowPost(id=row_id, post_id=after.id)
        import_records.row_posts.upsert(link, lambda old: replace(old, post_id=after.id))
    return stored


def page(query: ImportQuery, actor: Actor) -> ImportPage:
    """The newest first. A page may be short, or empty."""
    account = authorized(query.account, actor, "read").id if query.account else None
    among = [account] if account and actor.accounts is not None else actor.accounts
    found = import_records.latest(query.cursor, query.limit, among)
    shown = [
        _view(each)
        for each in found.items
        if account in (None, each.account) and policy.allows(actor, "read", each.account)
    ]
    return ImportPage(shown, found.cursor)


def get(import_id: str, actor: Actor) -> ImportView:
    return _view(permitted(import_id, actor, "read"))


def permitted(import_id: str, actor: Actor, action: Action) -> Import:
    def is_shown(it: Import) -> bool:
        is_kept = it.created_at + import_records.KEEP > clock.now()
        return is_kept and policy.reaches(actor, it.account)

    named = import_records.imports.find(import_id)
    found = [named] if named and is_shown(named) else []
    if not found and len(import_id) <= MAX_ID_LENGTH:
        own = [_for_account(import_id, account) for account in sorted(actor.accounts or ())]
        found = list(filter(is_shown, import_records.imports.find_many(own)))
    if not found:
        raise NotFound(f"No import of the last {import_records.KEEP.days} days has this id.")
    if len(found) > 1:
        choices = ", ".join(each.id for each in found)
        raise Conflict(f"Imports of several accounts have this id. Name one of {choices}.")
    policy.require(actor, action, found[0].account)
    return found[0]


def _view(it: Import) -> ImportView:
    count = sum(it.batches.values())
    return ImportView(
        it.id, it.account, it.name, it.timezone, it.by, it.created_at, count, it.undone_at
    )
