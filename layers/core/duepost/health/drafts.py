"""The drafts that wait for someone: an approver, or after a rejection their author."""

from typing import NamedTuple

from duepost import clock
from duepost.access import policy
from duepost.model import reviewing
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.schemas.health import DraftCounts
from duepost.store import posts

# On each side of the present. No index tells a rejected draft, or one without a time.
MAX_READ = 500


class Drafts(NamedTuple):
    counts: DraftCounts
    # Those that have advice: the ones that can still make their time first, the soonest ahead.
    pressing: list[Post]
    # The others.
    waiting: list[Post]


def read(actor: Actor) -> Drafts:
    policy.require(actor, "read")
    now, among = clock.now(), actor.accounts
    ahead = posts.page(among=among, state="draft", since=now, limit=MAX_READ)
    past = posts.page(among=among, state="draft", until=now, limit=MAX_READ, descending=True)
    found = {it.id: it for it in ahead.items + past.items if it.state == "draft"}.values()
    urgency = {it.id: reviewing.urgency(it, now) for it in found}
    pressing = [it for it in found if it.is_rejected or urgency[it.id]]
    counts = DraftCounts(
        waiting=sum(not it.is_rejected for it in found),
        rejected=sum(it.is_rejected for it in found),
        near=list(urgency.values()).count("near"),
        late=list(urgency.values()).count("late"),
        more=bool(ahead.cursor or past.cursor),
    )
    pressing.sort(key=lambda it: ("near", "late", None).index(urgency[it.id]))
    return Drafts(counts, pressing, [it for it in found if not (it.is_rejected or urgency[it.id])])
