"""Records a person's answer on whether a post is live, once Threads has been asked as well."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import chain, islice

from msgspec.structs import asdict

from duepost import clock
from duepost.accounts import tokens
from duepost.errors import Invalid, Unavailable
from duepost.model import actions, allowed_actions, doubts, post_links
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.requests import Resolution
from duepost.publishing import lookup, permalinks
from duepost.scheduling.changing import authorize, change
from duepost.scheduling.post_queries import show
from duepost.schemas.posts import Candidate, ResolvedPost
from duepost.store import accounts, listing, posts
from duepost.threads.client import Listed, Threads
from duepost.threads.errors import ThreadsError

# A request has 29 seconds.
_TIME_FOR_CALLS = timedelta(seconds=15)
# Threads may stamp a post with its container's time, and by its own clock.
_TOLERANCE = timedelta(minutes=1)
# Of the account's posts in duepost, the latest first.
_MOST_SEARCHED = 5000


def candidates(post_id: str, actor: Actor) -> list[Candidate]:
    """What the account has published since the part can have gone out. Matches come first."""
    post = _resolvable(post_id, actor)
    with tokens.threads_for(accounts.repo.get(post.account), _deadline()) as threads:
        listed = _listed(threads, post)
    recorded = _recorded_ids(post)
    found = (
        Candidate(str(it.id), it.text, it.permalink, it.timestamp, lookup.fits(it, post))
        for it in listed
        if str(it.id) not in recorded
    )
    return sorted(found, key=lambda each: not each.matches)


def resolve(
    post_id: str, resolution: Resolution, actor: Actor, revision: int | None = None
) -> ResolvedPost:
    """If Threads now shows the part as live, that is recorded, whatever the person says."""
    if resolution.threads_id and not resolution.live:
        raise Invalid.at("threads_id", "A post that is not live has no id.")
    read = _resolvable(post_id, actor, revision)
    named = _checked(read, resolution.threads_id.strip()) if resolution.threads_id else None
    is_contradicted = not resolution.live and _is_published(read)
    is_overruled = False

    def resolved(post: Post) -> Post:
        nonlocal is_overruled
        now = clock.now()
        if post.index != read.index:
            allowed_actions.require_revision(post, read.revision)
        if resolution.live:
            post = post.changing_part(permalink=named.permalink) if named else post
            return actions.resolve_live(post, str(named.id) if named else None, now, actor)
        # The stack's own asking may have found it live since it was read.
        is_live = is_contradicted or post.part.live_at != read.part.live_at
        is_overruled = is_live and bool(post.doubt) and post.part.container == read.part.container
        if is_overruled:
            allowed_actions.require(post, "resolve")
            return doubts.answered_late(post, None, now)
        return actions.resolve_not_live(post, now, actor)

    post = change(post_id, "resolve", actor, resolved, revision)
    permalinks.request_missing(post, hops=0)
    return ResolvedPost(**asdict(show(post, actor)), overruled=is_overruled)


def _resolvable(post_id: str, actor: Actor, revision: int | None = None) -> Post:
    post = posts.repo.get(post_id)
    authorize(post, "resolve", actor, revision)
    allowed_actions.require(post, "resolve")
    return post


def _is_published(post: Post) -> bool:
    """Without an answer the person's word stands, and the retry reads the status once more."""
    if post.doubt and post.part.container and not post.part.live_at:
        account = accounts.repo.get(post.account)
        with (
            suppress(tokens.NoToken, ThreadsError),
            tokens.threads_for(account, _deadline()) as threads,
        ):
            return threads.status(post.part.container.id).status == "PUBLISHED"
    return False


def _checked(post: Post, given: str) -> Listed:
    """A wrong id would later have Delete remove another post."""
    if problem := post_links.problem(given):
        raise Invalid.at("threads_id", problem)
    account = accounts.repo.get(post.account)
    with tokens.threads_for(account, _deadline()) as threads:
        try:
            found = _named(given, _listed(threads, post))
        except Unavailable:
            # A list that can't be read is often why the id is unknown, so it mustn't bar the way.
            if post_links.parse(given):
                raise
            found = _read_directly(account, threads, given)
    if not found:
        kind = "reply" if post.parent_id(post.index) else "post"
        since = f"{_earliest(post):%Y-%m-%d %H:%M} UTC"
        raise Invalid.at("threads_id", f"Threads has no such {kind} of this account since {since}.")
    if owner := _recorded_ids(post).get(str(found.id)):
        raise Invalid.at("threads_id", f"That one is on record already, for the post {owner}.")
    return found


def _named(given: str, listed: list[Listed]) -> Listed | None:
    """The entry that an id or a link names."""
    code = post_links.shortcode(given)
    for entry in listed:
        if str(entry.id) == given or (code and post_links.shortcode(entry.permalink) == code):
            return entry
    return None


def _read_directly(account: Account, threads: Threads, threads_id: str) -> Listed | None:
    """None unless it exists and is the account's."""
    try:
        link = threads.permalink(threads_id)
    except ThreadsError as error:
        if error.code == 100:
            return None
        raise Unavailable(f"Threads did not show that post. {error}") from None
    is_own = f"/@{account.username}/".lower() in (link or "").lower()
    return Listed(id=threads_id, permalink=link) if is_own else None


def _earliest(post: Post) -> datetime:
    container = post.part.container if post.doubt else None
    return (container.created_at if container else post.created_at) - _TOLERANCE


def _deadline() -> datetime:
    return clock.now() + _TIME_FOR_CALLS


def _listed(threads: Threads, post: Post) -> list[Listed]:
    try:
        return threads.live_since(lookup.edge_of(post), _earliest(post))
    except ThreadsError as error:
        raise Unavailable(f"Threads did not list the account's posts. {error}") from None


def _recorded_ids(post: Post) -> dict[str, str]:
    """The post that holds each Threads id."""
    pages = listing.pages(partial(posts.page, account=post.account, descending=True))
    others = islice(chain.from_iterable(pages), _MOST_SEARCHED)
    return {threads_id: it.id for it in chain([post], others) for threads_id in it.threads_ids}
