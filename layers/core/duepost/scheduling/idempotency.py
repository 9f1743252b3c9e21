"""Which post an idempotency key stands for.

The idempotency key fixes the post's id. From a key for all accounts it holds for the stack. From a
key for some, and in a crosspost, it holds for one account, so that two clients never meet. Neither
id depends on the API key, and every actor looks under both, so a repeat outlasts a change of key.
"""

from collections.abc import Iterable, Iterator, Sequence

from duepost import ids
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.media import uploads
from duepost.model import fingerprints
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.content import UPLOAD_SCHEME, Content
from duepost.model.post import Post
from duepost.model.requests import ContentInput
from duepost.store import posts


def id_for_key(idempotency_key: str) -> str:
    return ids.derived(f"post:{idempotency_key}")


def key_for_account(idempotency_key: str, account_id: str) -> str:
    """No header can hold a line break, so it is nobody's own key."""
    ending = f"\n{account_id}"
    return idempotency_key.removesuffix(ending) + ending


def post_ids(idempotency_key: str, account_id: str, actor: Actor) -> tuple[str, str]:
    """The id that this actor gives a new post, and the one that another may have given it."""
    for_stack = id_for_key(idempotency_key)
    for_account = id_for_key(key_for_account(idempotency_key, account_id))
    return (for_stack, for_account) if actor.accounts is None else (for_account, for_stack)


def earlier_posts(
    idempotency_key: str, name: str, account: Account | None, actor: Actor
) -> Iterator[Post]:
    """The posts that a request for the account `name` may repeat. `account` has that name now."""
    post = posts.repo.find(id_for_key(idempotency_key))
    if (
        post
        and policy.reaches(actor, post.account)
        and (actor.accounts is None or is_for(post, name, account))
    ):
        yield post
    # Without the account, it may have been renamed or removed since the first request.
    owners = [account.id] if account else _possible_owners(actor)
    wanted = [id_for_key(key_for_account(idempotency_key, owner)) for owner in owners]
    found = filter(None, map(posts.repo.find, wanted)) if account else posts.repo.find_many(wanted)
    yield from (post for post in found if is_for(post, name, account))


def is_for(post: Post, name: str, account: Account | None) -> bool:
    if account:
        return post.account == account.id
    return name.removeprefix("@").lower() in (post.account, post.username.lower())


def uploads_in(contents: Iterable[Content | ContentInput]) -> list[str]:
    urls = (item.url for content in contents for item in content.media)
    return [url for url in urls if url.startswith(UPLOAD_SCHEME)]


def has_digest(
    digest: str | None,
    bodies: set[bytes],
    new_files: Sequence[str],
    old_files: Sequence[str],
    *,
    dry_run: bool,
) -> bool:
    """Whether one of these spellings of a request is the request that had this digest."""
    if digest in set(map(ids.derived, bodies)):
        return True
    # A repeated command uploads its files anew, so a copy counts as the file that it copies.
    for new, old in zip(new_files, old_files, strict=False):
        if dry_run and new.startswith(fingerprints.STAND_IN):
            # Stand-ins can be alike, so each takes the place of one file.
            if fingerprints.of_url(new) in (None, fingerprints.of_url(old)):
                bodies = {body.replace(new.encode(), old.encode(), 1) for body in bodies}
        elif new != old and uploads.are_alike(new, old):
            bodies = {body.replace(new.encode(), old.encode()) for body in bodies}
    return digest in set(map(ids.derived, bodies))


def _possible_owners(actor: Actor) -> list[str]:
    return sorted(actor.accounts or (account.id for account in account_queries.readable(actor)))
