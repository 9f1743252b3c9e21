"""Which changes to a post, an account or a series are news. Pure."""

from datetime import datetime, timedelta
from typing import Literal, get_args

from msgspec import Struct

from duepost import ids
from duepost.model import advice, reviewing
from duepost.model.account import Account, Outage
from duepost.model.actor import SYSTEM
from duepost.model.advice import Advice
from duepost.model.post import Post
from duepost.model.post_view import PostStatus, PostView, view
from duepost.model.reviewing import Urgency
from duepost.model.series import Series
from duepost.notices import commands

DraftNoticeKind = Literal["draft_waiting", "draft_rejected", "draft_near", "draft_late"]
DRAFT_KINDS: tuple[str, ...] = get_args(DraftNoticeKind)
PostNoticeKind = Literal[
    "published", "failed", "missed", "unconfirmed", "held", "cancelled", "at_risk", DraftNoticeKind
]
AccountNoticeKind = Literal["outage", "token_dead", "refresh_failed", "grant_ending", "erased"]
SeriesNoticeKind = Literal["series_stuck", "series_waiting"]
NoticeKind = Literal[PostNoticeKind, AccountNoticeKind, SeriesNoticeKind]
# What webhooks call each kind.
EVENTS: dict[str, str] = {
    kind: f"{'post' if kind in get_args(PostNoticeKind) else 'account'}.{kind}"
    for kind in get_args(NoticeKind)
} | {kind: kind.replace("_", ".") for kind in get_args(SeriesNoticeKind)}
_ENDINGS: dict[PostStatus, NoticeKind] = {
    "published": "published",
    "failed": "failed",
    "missed": "missed",
    "unconfirmed": "unconfirmed",
    "held": "held",
}
# A restored post whose last event is older than this came back as the backup had it.
_RESTORE_TIME = timedelta(hours=1)


class WordedStep(Struct, frozen=True):
    text: str
    command: str | None


class WordedAdvice(Struct, frozen=True):
    kind: NoticeKind
    cause: str
    detail: str | None
    steps: tuple[WordedStep, ...]


class Notice(Struct, frozen=True):
    # The same each time that the same change is read.
    id: str
    kind: NoticeKind
    at: datetime
    account: str
    username: str
    post: PostView | None
    # None for good news.
    advice: WordedAdvice | None
    # Whether it is news to email and the webhooks for all accounts, and to the webhooks that name
    # its account. Only an outage tells them apart: the first hear of it once for the whole stack.
    for_stack: bool = True
    for_account: bool = True
    # The id of the series that it is about.
    series: str | None = None


def of_post(old: Post | None, new: Post, account: Account | None, at: datetime) -> Notice | None:
    """`old` is None for a new draft, and for a post that a restore has brought back."""
    if new.state == "draft":
        news = _news_of_draft(old, new)
        return _of_draft(_id(new), news, new, account, at) if news else None
    shown = view(new, account, at)
    if not (kind := _news_of(old, new, shown.status, account, at)):
        return None
    given = advice.for_removal(shown.username) if kind == "cancelled" else shown.advice
    told = _worded(kind, given, shown.username, new.id)
    return Notice(_id(new), kind, at, new.account, shown.username, shown, told)


def of_reminder(
    draft: Post, urgency: Urgency, account: Account | None, moment: datetime, now: datetime
) -> Notice | None:
    """After a long silence, a draft that is late by now isn't also said to be near."""
    if urgency != reviewing.urgency(draft, now):
        return None
    kind: NoticeKind = "draft_near" if urgency == "near" else "draft_late"
    notice_id = ids.derived(f"{draft.id}:{kind}:{moment.timestamp()}")
    return _of_draft(notice_id, kind, draft, account, now)


def _news_of_draft(old: Post | None, new: Post) -> NoticeKind | None:
    # A restore starts the count of an item's writes again, and keeps their tokens.
    is_restored = not old and len(new.write_tokens) > new.version
    if is_restored or (old and old.state == "draft" and old.is_rejected == new.is_rejected):
        return None
    return "draft_rejected" if new.is_rejected else "draft_waiting"


def _of_draft(
    notice_id: str, kind: NoticeKind, draft: Post, account: Account | None, at: datetime
) -> Notice | None:
    if not account or account.state != "connected":
        return None  # Its removal cancels the draft.
    told = _worded(kind, advice.for_draft(draft, at), account.username, draft.id)
    return Notice(notice_id, kind, at, account.id, account.username, view(draft, account, at), told)


def _news_of(
    old: Post | None, new: Post, status: PostStatus, account: Account | None, at: datetime
) -> NoticeKind | None:
    """A change to a post that stays failed is no news if a person made it."""
    if new.state == "cancelled":
        # An account that is being erased has its own notice, and its posts must not be quoted.
        is_erased = not account or account.deletion
        is_new = old.state != "cancelled" if old else at - new.history[-1].at < _RESTORE_TIME
        return "cancelled" if is_new and _is_by_system(new) and not is_erased else None
    if not old:
        return "held" if new.is_held else None
    is_settled = old.doubt and not new.doubt and _is_by_system(new)
    if (new.state != old.state or is_settled) and status in _ENDINGS:
        return _ENDINGS[status]
    # A dead token or a removal has the account's own notice, however many posts it puts at risk.
    is_accounts_news = account and (account.token_dead or account.state != "connected")
    return "at_risk" if new.at_risk and not old.at_risk and not is_accounts_news else None


def _is_by_system(post: Post) -> bool:
    last = post.history[-1]
    return last.by == SYSTEM.name and not last.key_id


def of_account(old: Account, new: Account, at: datetime) -> Notice | None:
    kind: NoticeKind
    if new.deletion and not old.deletion:
        kind = "erased"
    elif new.state != "connected" or old.token_dead:
        return None
    elif new.token_dead:
        kind = "token_dead"
    elif new.refresh_failure and not old.refresh_failure:
        kind = "refresh_failed"
    elif new.grant_ending and not old.grant_ending:
        kind = "grant_ending"
    else:
        return _of_outage(old.outage, new, at)
    told = _worded(kind, advice.for_account(new), new.username)
    return Notice(_id(new), kind, at, new.id, new.username, None, told)


def of_series(
    old: Series | None, new: Series, account: Account | None, at: datetime
) -> Notice | None:
    kind: NoticeKind
    # A restore starts the count of an item's writes again, and keeps their tokens.
    if not old and new.state == "draft" and len(new.write_tokens) == 1:
        kind, steps = "series_waiting", ["show_series", "approve_series"]
        cause = f"This series by {new.history[0].by} makes no post until it is approved."
    elif old and new.trouble and not old.trouble:
        kind, steps = "series_stuck", ["show_series", "edit_series"]
        cause = f"This series can't make its next post. {new.trouble}"
    else:
        return None
    if not account or account.state != "connected":
        return None  # Its removal ends the series.
    worded = tuple(WordedStep(*each) for each in commands.worded(steps, account.username, new.id))
    told = WordedAdvice(kind, cause, None, worded)
    return Notice(_id(new), kind, at, account.id, account.username, None, told, series=new.id)


def _of_outage(old: Outage | None, account: Account, at: datetime) -> Notice | None:
    if not (new := account.outage):
        return None
    for_stack = new.told and not (old and old.told)
    for_account = new.lasting and not (old and old.lasting)
    if not for_stack and not for_account:
        return None
    name = account.username
    told = _worded("outage", advice.for_outage(new), name)
    return Notice(_id(account), "outage", at, account.id, name, None, told, for_stack, for_account)


def _worded(
    kind: NoticeKind, given: Advice | None, username: str, post_id: str | None = None
) -> WordedAdvice | None:
    if not given:
        return None
    steps = tuple(WordedStep(*each) for each in commands.worded(given.steps, username, post_id))
    return WordedAdvice(kind, given.cause, given.detail, steps)


def _id(record: Post | Account | Series) -> str:
    # A version alone could repeat after a restore.
    return ids.derived(f"{record.id}:{record.version}:{record.write_tokens[-1:]}")
