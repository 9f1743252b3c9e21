"""`client.accounts`"""

from collections.abc import Iterator, Sequence

from duepost.client.connection import Connection, path
from duepost.model.account_view import AccountView
from duepost.model.post import OnBreak
from duepost.schemas.accounts import (
    AccountPage,
    AppView,
    ConnectedAccount,
    FilePage,
    Invitation,
    PausedAccount,
    Room,
    Schedule,
    UploadedFile,
)
from duepost.schemas.health import RehearsalReport


class Accounts:
    """An `account` is a username or an id."""

    def __init__(self, connection: Connection) -> None:
        self._call, self._items = connection.call, connection.items

    def list(self, *, removed: bool = False) -> Iterator[AccountView]:
        """With `removed`, those that were removed and whose posts are still on record."""
        return self._items(AccountPage, path("accounts"), {"removed": removed or None})

    def get(self, account: str) -> AccountView:
        return self._call(AccountView, "GET", path("accounts", account))

    def connect(self, access_token: str) -> ConnectedAccount:
        """Connects an account from a token, or gives one a new token."""
        body = {"access_token": access_token}
        return self._call(ConnectedAccount, "POST", path("accounts"), body)

    def invite(self) -> Invitation:
        """A link that connects an account through Threads' consent page."""
        return self._call(Invitation, "POST", path("invitations"), repeatable=True)

    def configure(self, account: str, *, on_break: OnBreak) -> AccountView:
        body = {"on_break": on_break}
        return self._call(AccountView, "PATCH", path("accounts", account), body, repeatable=True)

    def pause(self, account: str) -> PausedAccount:
        where = path("accounts", account, "pause")
        return self._call(PausedAccount, "POST", where, repeatable=True)

    def resume(self, account: str) -> AccountView:
        return self._call(AccountView, "POST", path("accounts", account, "resume"), repeatable=True)

    def remove(self, account: str) -> AccountView:
        """Cancels its drafts and scheduled posts, and erases its token."""
        return self._call(AccountView, "DELETE", path("accounts", account))

    def files(self, account: str) -> Iterator[UploadedFile]:
        """The uploads that its posts use, each once. It may be a removed account."""
        seen = set()
        for file in self._items(FilePage, path("accounts", account, "files")):
            if file.reference not in seen:
                seen.add(file.reference)
                yield file

    def erase(self, account: str, *, username: str) -> AccountView:
        """Erases a removed account, its posts and its files, for good. `username` confirms it."""
        where, body = path("accounts", account, "erase"), {"username": username}
        return self._call(AccountView, "POST", where, body, repeatable=True)

    def quota(self, account: str) -> Room:
        """It asks Threads, which no retry within seconds would help."""
        return self._call(Room, "GET", path("accounts", account, "quota"), repeatable=False)

    def slots(self, account: str) -> Schedule:
        return self._call(Schedule, "GET", path("accounts", account, "slots"))

    def set_slots(
        self, account: str, slots: Sequence[str] | None = None, *, timezone: str | None = None
    ) -> Schedule:
        """`slots` are rules such as "mon-fri 09:00 17:30". What is None stays."""
        where, body = path("accounts", account, "slots"), {"slots": slots, "timezone": timezone}
        return self._call(Schedule, "PATCH", where, body, repeatable=True)

    def rehearse(self, account: str) -> RehearsalReport:
        """Starts to try each kind of post, without publishing any. `rehearsal` follows it."""
        where = path("accounts", account, "rehearsal")
        return self._call(RehearsalReport, "POST", where, repeatable=True)

    def rehearsal(self, account: str) -> RehearsalReport:
        return self._call(RehearsalReport, "GET", path("accounts", account, "rehearsal"))

    def app(self) -> AppView:
        """The Meta app."""
        return self._call(AppView, "GET", path("app"))

    def set_app(self, app_id: str, app_secret: str) -> AppView:
        body = {"app_id": app_id, "app_secret": app_secret}
        return self._call(AppView, "PUT", path("app"), body, repeatable=True)

    def forget_app(self) -> AppView:
        return self._call(AppView, "DELETE", path("app"), repeatable=True)
