"""Ties uploads to the posts that need them, before those posts are stored.

Using a file writes its record, and the sweep deletes a file only after a guarded write to that
same record. So either the post is refused or the file stays.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from duepost import clock, parallel
from duepost.errors import Invalid, NotFound, Problem, Unavailable
from duepost.media import limits, uploads
from duepost.model.content import UPLOAD_SCHEME, Content, Media
from duepost.model.post import Post
from duepost.store import upload_records
from duepost.store.upload_records import Upload, Use

# A `used_at` this recent isn't rewritten, so that many posts can share a file without contending.
_FRESH = timedelta(hours=1)
# Begins the `post` of a use that is a series'.
SERIES_USE = "series:"


def retain_for(post: Post, *, dry_run: bool = False) -> None:
    """Raises `Invalid` for each upload that the post has yet to publish and can't.

    Even a dry run converts the unchecked ones, since nothing less shows that they will do.
    """
    unpublished = {at: part.content for at, part in enumerate(post.parts) if not part.live_at}
    _retain(post.id, unpublished, len(post.parts), dry_run)


def retain_for_series(series_id: str, contents: Sequence[Content], *, dry_run: bool) -> None:
    """The series holds the files for its posts, so making one touches no upload."""
    _retain(SERIES_USE + series_id, dict(enumerate(contents)), len(contents), dry_run)


def _retain(user: str, parts: dict[int, Content], total: int, dry_run: bool) -> None:
    begin_by = clock.now() + uploads.TIME_TO_BEGIN
    unfinished: list[Unavailable] = []

    def problem_with(item: Media) -> str | None:
        try:
            if not (dry_run and item.url.startswith(limits.STAND_IN)):
                upload = uploads.usable(item.url, begin_by)
                if not upload.content_type.startswith(f"{item.type}/"):
                    return f"{upload.name} is {upload.content_type}. Leave its type out."
                if not dry_run:
                    _record_use(upload, user)
        except Invalid as invalid:
            return invalid.problems[0].message
        except Unavailable as unavailable:
            unfinished.append(unavailable)
        return None

    needed = list(_needed(parts))
    items = list(dict.fromkeys(item for *_, item in needed))
    messages = dict(zip(items, parallel.each(problem_with, items), strict=True))
    problems = [
        Problem.in_part(index, total, f"media[{position}].url", message)
        for index, position, item in needed
        if (message := messages[item])
    ]
    # Refusals come first, or a file that is slow to refuse would use up every try.
    if problems:
        raise Invalid(*problems)
    if unfinished:
        raise unfinished[0]


def _needed(parts: dict[int, Content]) -> Iterator[tuple[int, int, Media]]:
    """Gives the part's index, the position in that part, and the item, for each upload."""
    for index, content in parts.items():
        for position, item in enumerate(content.media):
            if item.url.startswith(UPLOAD_SCHEME):
                yield index, position, item


def _record_use(upload: Upload, post_id: str) -> None:
    now, reference = clock.now(), UPLOAD_SCHEME + upload.id

    def marked(current: Upload) -> Upload:
        if current.state == "removing":
            raise uploads.gone(reference)
        if current.used_at and now - current.used_at < _FRESH:
            return current
        return replace(current, used_at=now, review_at=now + upload_records.KEEP_AFTER_USE)

    try:
        if marked(upload) != upload:
            upload_records.uploads.change(upload.id, marked)
    except NotFound:
        raise uploads.gone(reference) from None
    upload_records.uses.put(Use(id=f"{upload.id}#{post_id}", upload=upload.id, post=post_id))
