"""What a bulk change has found and done so far. Its form carries this from step to step."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from duepost.errors import DuepostError, Invalid, KeyReused, RevisionMismatch
from duepost.model.bulk_changes import Change
from duepost.model.post_view import Block
from duepost.model.requests import Moment
from duepost.scheduling.bulk_changing import Changed, Preview
from duepost.schemas.bulk_changes import PlannedPost

_PostId = Annotated[str, Meta(min_length=1, max_length=64)]
_REASONS: dict[type[DuepostError], str] = {
    RevisionMismatch: "This post was changed after the preview.",
    KeyReused: "This form has changed this post already, in another way. Select it again.",
}
_BLOCKS: dict[Block, str] = {
    "pause": "@{} is paused, so it waits until the account is resumed.",
    "stack_pause": "Publishing is paused for every account, so it waits until that is resumed.",
    "trouble": "@{} can't publish at present. Its page under Accounts says why.",
}


class Tally(Struct):
    change: Change
    key: Annotated[str, Meta(min_length=1, max_length=255)]
    # Where the preview goes on, until it is complete.
    cursor: str | None = None
    # The revision that was previewed, for each post that is yet to be changed.
    planned: dict[_PostId, int] = {}
    by_account: dict[str, int] = {}
    # The first and the last of the times that the planned posts would have.
    span: tuple[Moment, Moment] | None = None
    # How many posts each warning is about.
    warnings: dict[str, int] = {}
    # For each reason, its posts, with the previewed revision if one had been planned.
    refused: dict[str, dict[_PostId, int | None]] = {}
    as_wanted: int = 0
    changed: int = 0
    # By this form, when it was sent before.
    changed_before: int = 0

    @classmethod
    def read(cls, carried: str) -> "Tally":
        try:
            return msgspec.json.decode(carried, type=cls)
        except msgspec.DecodeError:
            raise Invalid.at("tally", "This form is damaged, so nothing was done.") from None

    @property
    def carried(self) -> str:
        return msgspec.json.encode(self).decode()

    @property
    def refused_count(self) -> int:
        return sum(map(len, self.refused.values()))

    @property
    def total(self) -> int:
        settled = self.changed + self.changed_before + self.as_wanted + self.refused_count
        return settled + len(self.planned)

    def add_preview(self, preview: Preview) -> None:
        self.cursor = preview.cursor
        self.changed_before += len(preview.repeated)
        self.as_wanted += len(preview.unchanged) - len(preview.repeated)
        self._refuse(preview.refused)
        for each in preview.planned:
            # A post that someone moved between two steps may come twice.
            if each.post.id not in self.planned:
                self._count(each)
            self.planned[each.post.id] = each.post.revision

    def add_step(self, step: Changed) -> None:
        self.changed_before += len(step.repeated)
        self.changed += len(step.posts) - len(step.repeated)
        self._refuse(step.refused)
        self.planned = step.left

    def _refuse(self, refused: dict[str, DuepostError]) -> None:
        for post_id, error in refused.items():
            reason = _REASONS.get(type(error), str(error))
            self.refused.setdefault(reason, {})[post_id] = self.planned.get(post_id)

    def _count(self, planned: PlannedPost) -> None:
        post = planned.post
        self.by_account[post.username] = self.by_account.get(post.username, 0) + 1
        if post.timed:
            moments: list[datetime] = [planned.scheduled_at, *(self.span or ())]
            self.span = min(moments), max(moments)
        for warning in self.warnings_of(planned):
            self.warnings[warning] = self.warnings.get(warning, 0) + 1

    def warnings_of(self, planned: PlannedPost) -> list[str]:
        post, said = planned.post, [planned.warning] if planned.warning else []
        if post.blocked_by and self.change.action in ("shift", "approve"):
            said.append(_BLOCKS[post.blocked_by].format(post.username))
        elif planned.due_now:
            said.append("It has no later time, so it goes out at once.")
        return said
