"""An account's weekly slots, and giving the next free one to a post."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from msgspec.structs import replace

from duepost import aws, clock, wallclock
from duepost.accounts import managing
from duepost.accounts.account_queries import authorized
from duepost.errors import Invalid, Unavailable
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.timing import MAX_YEARS_AHEAD
from duepost.scheduling.series import planning
from duepost.scheduling.series.recurrence import Recurrence
from duepost.scheduling.slots import slot_rules, taken_slots
from duepost.schemas.accounts import Schedule
from duepost.store import accounts, series
from duepost.store.slot_changes import Booking, SlotChange
from duepost.telemetry import log

_HORIZON = timedelta(days=365 * MAX_YEARS_AHEAD)
_FREE_SHOWN = 5


def schedule(account_name: str, actor: Actor) -> Schedule:
    """The account's slots, with the next few free ones. It reserves none."""
    account = authorized(account_name, actor, "read")
    taken = taken_slots.bookings(account.id, clock.now()) if account.slots else set()
    free = _choose(account, [""] * _FREE_SHOWN, taken, clock.now())
    return Schedule(account.timezone, account.slots, free)


def set_schedule(
    account_name: str, timezone: str | None, slots: Sequence[str] | None, actor: Actor
) -> Schedule:
    """`slots` are rules such as "mon-fri 09:00". None keeps what is set. No post moves."""
    try:
        zone = None if timezone is None else wallclock.zone(timezone).key
    except wallclock.UnknownZone as error:
        raise Invalid.at("timezone", str(error)) from None
    parsed = None if slots is None else slot_rules.parse(slots)

    def scheduled(old: Account) -> Account:
        new = replace(
            old, timezone=zone or old.timezone, slots=old.slots if parsed is None else parsed
        )
        if new.slots and not new.timezone:
            raise Invalid.at("timezone", "Slots need a time zone, such as America/New_York.")
        return new

    account = managing.change(account_name, actor, "set_slots", "slots set", scheduled)
    return schedule(account.id, actor)


def take(
    account: Account,
    posts: Sequence[Post],
    *,
    dry_run: bool = False,
    after: datetime | None = None,
    reserved: Iterable[datetime] = (),
) -> list[Post]:
    """Puts posts that are about to be stored in the next free slots, in order.

    The result is shorter if the slots run out. A slot that a post has already counts as free for
    that post, so a repeat takes no second one.
    """
    if not (posts and account.slots):
        return []
    now, chosen = clock.now(), list[datetime]()
    start = max(now, min(after or now, now + _HORIZON))
    post_ids, others = [post.id for post in posts], {(at, "reserved") for at in reserved}

    def hold(taken: set[Booking]) -> list[SlotChange]:
        chosen[:] = _choose(account, post_ids, taken | others, start)
        return [
            SlotChange(at, post.id, True, post.version + 1, now)
            for post, at in zip(posts, chosen, strict=False)
        ]

    if dry_run:
        hold(taken_slots.bookings(account.id, start))
    else:
        taken_slots.update(account.id, start, hold)
    return [replace(post, scheduled_at=at) for post, at in zip(posts, chosen, strict=False)]


def take_one(account: Account, post: Post, *, dry_run: bool = False) -> Post:
    if not (slotted := take(account, [post], dry_run=dry_run)):
        raise none_free(account)
    return slotted[0]


def none_free(account: Account) -> Invalid:
    if account.slots:
        message = f"Every slot of the next {MAX_YEARS_AHEAD} years is taken. Add slots"
    else:
        message = f"@{account.username} has no slots. Set some"
    return Invalid.at("next_slot", f"{message}, or give a time.", "no-slots")


def _choose(
    account: Account, post_ids: Sequence[str], taken: set[Booking], after: datetime
) -> list[datetime]:
    holders: dict[datetime, set[str]] = defaultdict(set)
    for at, post_id in taken:
        holders[at].add(post_id)
    chosen: list[datetime] = []
    running = series.unfinished([account.id]) if account.slots else ()
    rules = [(each, Recurrence.of(each)) for each in running if each.state == "active"]
    for slot in slot_rules.moments(account, after, clock.now() + _HORIZON):
        if len(chosen) == len(post_ids):
            break
        is_free = slot.utc > after and holders[slot.utc] <= {post_ids[len(chosen)]}
        if is_free and not any(planning.is_unmade(*each, slot.utc) for each in rules):
            chosen.append(slot.utc)
    return chosen


def note_change(before: Post, after: Post) -> None:
    moved = (before.state, before.scheduled_at) != (after.state, after.scheduled_at)
    if moved and max(before.scheduled_at, after.scheduled_at) > clock.now():
        with _best_effort():
            note(accounts.repo.get(after.account), [(before, after)])


def note(account: Account, changes: Iterable[tuple[Post | None, Post]]) -> None:
    """Makes the slots that stored posts have taken or left count at once, ahead of the index.

    Each change is a post as it was, if it existed, and as it is.
    """
    now, entries = clock.now(), []
    for before, after in changes:
        old, new = before and taken_slots.booking_of(before), taken_slots.booking_of(after)
        entries += [
            SlotChange(*booking, booking == new, after.version, now)
            for booking in {old, new}
            if booking and booking[0] > now and slot_rules.slot_at(account, booking[0])
        ]
    if entries:
        with _best_effort():
            taken_slots.update(account.id, now + _HORIZON, lambda taken: entries)


@contextmanager
def _best_effort() -> Iterator[None]:
    """The post is stored, so its request has succeeded. The index will show the change."""
    try:
        yield
    except (*aws.ERRORS, Unavailable):
        log.warning("a slot could not be noted", exc_info=True)
