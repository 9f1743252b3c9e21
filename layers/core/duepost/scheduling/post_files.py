"""The uploads that an account's posts use, for an export."""

from duepost.accounts import account_queries
from duepost.media import signed_urls
from duepost.model.actor import Actor
from duepost.model.content import UPLOAD_SCHEME
from duepost.model.requests import PageQuery
from duepost.schemas.accounts import FilePage, UploadedFile
from duepost.store import posts, upload_records

# A link has up to 2 KB, and a reply 6 MB. One post has at most 500 files.
_ENOUGH = 500


def page(name: str, query: PageQuery, actor: Actor) -> FilePage:
    """Those of one page of posts. A file that the sweep has deleted is left out."""
    account = account_queries.with_posts(name, actor)
    found = posts.page(account=account.id, cursor=query.cursor, limit=query.limit)
    urls: dict[str, None] = {}
    cursor = found.cursor
    for post in found.items:
        media = (item for content in post.contents for item in content.media)
        urls |= {item.url: None for item in media if item.url.startswith(UPLOAD_SCHEME)}
        if len(urls) >= _ENOUGH:
            cursor = posts.cursor_after(post)
            break
    stored = upload_records.uploads.find_many([url.removeprefix(UPLOAD_SCHEME) for url in urls])
    names = {UPLOAD_SCHEME + each.id: each.name for each in stored if each.state != "removing"}
    files = [UploadedFile(url, name, signed_urls.fetchable(url)) for url, name in names.items()]
    return FilePage(files, cursor)
