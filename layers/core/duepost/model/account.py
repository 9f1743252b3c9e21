"""A connected Threads account. Its id is the Threads user id."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec.structs import replace

from duepost.model.actor import Actor
from duepost.model.history import History, extended
from duepost.model.post import OnBreak
from duepost.model.record import Record, Stored

# `removing` lasts until no post of the account is running or in doubt; then the token is erased.
AccountState = Literal["connected", "removing", "removed"]
# A token or a grant that ends this soon needs its owner.
DANGER_WITHIN = timedelta(days=7)
# An outage that no post has probed for this long holds none any more.
_OUTAGE_LAPSES_AFTER = timedelta(minutes=10)


class Outage(Stored, frozen=True, kw_only=True):
    """Threads is down for an account."""

    since: datetime
    probed_at: datetime
    next_probe_at: datetime
    # What the last probe met.
    error: str
    # It has held a post for long, which the webhooks that name this account hear.
    lasting: bool = False
    # This account's notice also tells of it for the whole stack.
    told: bool = False


class Account(Record, frozen=True, kw_only=True):
    username: str
    connected_at: datetime
    state: AccountState = "connected"
    paused: bool = False
    sealed_token: str | None = None
    # When a person last gave a token.
    authorized_at: datetime | None = None
    # None when Threads didn't tell it; the first refresh does.
    token_expires_at: datetime | None = None
    token_refreshed_at: datetime | None = None
    token_checked_at: datetime | None = None
    # A refresh is under way, and may end the stored token before it stores the next.
    refreshing_until: datetime | None = None
    # When the owner's consent ends, as Threads last told it. Refreshes extend a public profile's.
    grant_expires_at: datetime | None = None
    # It ends within a week, so the owner has been told.
    grant_ending: bool = False
    # Empty when Threads didn't tell them.
    scopes: tuple[str, ...] = ()
    # Threads' error message when it refused the token for good.
    token_dead: str | None = None
    # Why the last refresh failed, once that puts the token in danger.
    refresh_failure: str | None = None
    # The confirmation code, once the user has asked Meta for the deletion of their data.
    deletion: str | None = None
    # An admin asked for that deletion, and not the user.
    erased_by_admin: bool = False
    timezone: str | None = None
    # Weekly wall-clock times in `timezone`, such as "mon 09:00".
    slots: tuple[str, ...] = ()
    # For a post that doesn't say.
    on_break: OnBreak = "stop"
    outage: Outage | None = None
    # The time that Threads named for the next call.
    no_calls_until: datetime | None = None
    # No post of the backlog goes out before this.
    catch_up_at: datetime | None = None
    history: History = ()

    def named_time_after(self, now: datetime) -> datetime | None:
        """The time that Threads named for the next call, while it is still ahead."""
        return self.no_calls_until if self.no_calls_until and self.no_calls_until > now else None

    def outage_at(self, now: datetime) -> Outage | None:
        outage = self.outage if self.state == "connected" else None
        return outage if outage and now < outage.next_probe_at + _OUTAGE_LAPSES_AFTER else None

    def noting(self, at: datetime, event: str, by: Actor) -> "Account":
        return replace(self, history=extended(self.history, at, event, None, by))

    @property
    def trouble(self) -> str | None:
        """What stops this account's posts from going out, if anything does."""
        if self.erased_by_admin:
            return f"An admin is erasing @{self.username} from duepost, with its posts and files."
        if self.deletion:
            return (
                f"@{self.username} asked Meta to have their data deleted, so the account and all "
                "its posts are being erased from duepost. Its scheduled posts will not go out."
            )
        if self.token_dead:
            return f"Threads no longer accepts the token of @{self.username}. Connect it again."
        if self.scopes and "threads_content_publish" not in self.scopes:
            return (
                f"The token of @{self.username} lacks the scope threads_content_publish. "
                "Connect the account again, and grant it."
            )
        return None

    @property
    def warnings(self) -> tuple[str, ...]:
        """What may stop them later."""
        if self.token_dead or not self.sealed_token:
            return ()
        if self.refresh_failure:
            return (f"The token can't be refreshed, and will expire. {self.refresh_failure}",)
        if self.grant_ending:
            return (
                f"The account's permission ends on {self.grant_expires_at:%Y-%m-%d}, as a private "
                "profile's does after 90 days. Connect the account again before then.",
            )
        if not self.token_expires_at:
            return (
                "Threads did not say when this token expires. A long-lived one will be refreshed "
                "within a day. A short-lived one dies within an hour, and a notice will say so.",
            )
        return ()
