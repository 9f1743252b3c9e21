"""What the tools take. An assistant knows nothing of them but these descriptions."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from duepost.model.post import State
from duepost.model.shapes import Strict

Account = Annotated[str, Meta(description="A username or an id, from list_accounts.")]
PostId = Annotated[str, Meta(description="A post's id, from search_posts or needs_attention.")]
Time = Annotated[
    str,
    Meta(
        max_length=100,
        description="As 2027-03-14T09:00, in the account's zone or with an offset.",
    ),
]
Instant = Annotated[datetime, Meta(tz=True, description="With an offset: 2027-03-14T09:00:00Z.")]
Text = Annotated[str, Meta(description="Up to 500 characters. For more, use replies or split.")]
Replies = Annotated[list[str], Meta(description="Further parts, each a reply to the one before.")]
Labels = Annotated[list[str], Meta(description="For finding the post. Threads never sees them.")]
Topic = Annotated[str, Meta(description="One topic, without #.")]
NextSlot = Annotated[bool, Meta(description="Take the account's next free slot, not a time.")]


class Media(Strict, frozen=True):
    url: Annotated[str, Meta(description="The public address of a JPEG, PNG, MP4 or MOV.")]
    type: Annotated[
        Literal["image", "video"] | None, Meta(description="If the URL's ending doesn't tell.")
    ] = None
    alt_text: Annotated[str | None, Meta(description="For people who can't see it.")] = None


MediaItems = Annotated[list[Media | str], Meta(description="Two or more make a carousel.")]


class Nothing(Strict, frozen=True):
    pass


class OneAccount(Strict, frozen=True):
    account: Account


class Insights(Strict, frozen=True):
    account: Account
    month: Annotated[str | None, Meta(description="Such as 2027-03, in place of days.")] = None
    days: Annotated[int | None, Meta(description="The last so many; by default 90.")] = None
    post_id: Annotated[str | None, Meta(description="Only this post's figures, by age.")] = None


class OnePost(Strict, frozen=True):
    post_id: PostId


class Content(Strict, frozen=True, kw_only=True):
    text: Text | UnsetType = UNSET
    scheduled_at: Time | None = None
    next_slot: NextSlot = False
    media: MediaItems | UnsetType = UNSET
    replies: Replies | UnsetType = UNSET
    split: Annotated[bool, Meta(description="Cut a long text into a chain of replies.")] = False
    topic_tag: Topic | UnsetType | None = UNSET
    link_attachment: (
        Annotated[str, Meta(description="A URL to show as a card.")] | UnsetType | None
    ) = UNSET
    poll: Annotated[list[str], Meta(description="Two to four answers.")] | UnsetType | None = UNSET
    labels: Labels | UnsetType = UNSET


class NewPost(Content, frozen=True, kw_only=True):
    account: Account
    draft: Annotated[bool, Meta(description="Hold it until a person approves it.")] = False
    copy_number: Annotated[
        int, Meta(ge=1, description="Raise it only if the user wants the very same post again.")
    ] = 1


class Edit(Content, frozen=True, kw_only=True):
    post_id: PostId
    resubmit: Annotated[bool, Meta(description="Send a rejected draft for approval again.")] = False


class Search(Strict, frozen=True):
    q: Annotated[str | None, Meta(description='Words or "phrases" that a post must hold.')] = None
    account: Account | None = None
    state: State | None = None
    label: str | None = None
    since: Instant | None = None
    until: Instant | None = None
    order: Annotated[Literal["asc", "desc"], Meta(description="By scheduled time.")] = "desc"
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
