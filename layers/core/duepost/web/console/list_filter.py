"""What a list of posts is narrowed to. Every link and form of the list carries it along."""

from typing import NamedTuple

from flask import request

from duepost.web.console.site import link

STATE_NAMES = {
    "pending": "Scheduled",
    "draft": "Drafts",
    "published": "Published",
    "failed": "Failed",
    "cancelled": "Cancelled",
}


class ListFilter(NamedTuple):
    state: str
    account: str
    q: str
    label: str
    series: str

    @classmethod
    def asked(cls, state: str | None = None) -> "ListFilter":
        typed = (request.args.get(name, "").strip() for name in ("account", "q", "label", "series"))
        return cls(state or request.args.get("state") or "pending", *typed)

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in self._asdict().items() if value}

    @property
    def is_search(self) -> bool:
        return bool(self.q or self.label or self.series)

    @property
    def noun(self) -> str:
        name = STATE_NAMES.get(self.state, self.state).lower()
        return name if self.state == "draft" else f"{name} posts"

    def address(self, **changed: str) -> str:
        query = self.given | changed
        return (
            link("/drafts", **query | {"state": ""})
            if query["state"] == "draft"
            else link("/posts", **query)
        )
