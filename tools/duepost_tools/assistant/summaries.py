"""Posts and accounts in short, since every word takes up an assistant's context."""

from typing import Any

from duepost.model.account_view import AccountView
from duepost.model.post_view import PostView
from duepost.notices import commands

Summary = dict[str, Any]


def of_post(post: PostView) -> Summary:
    return _without_empty(
        {
            "id": post.id,
            "account": post.username,
            "state": post.state,
            "status": post.status,
            "scheduled_at": post.scheduled_at if post.timed else None,
            "next_due_at": post.next_due_at,
            "text": post.text,
            "media": post.media,
            **post.contents[0].options,
            "replies": [reply.text for reply in post.replies],
            "labels": post.labels,
            "author": post.review and post.review.author_name,
            "link": post.parts[0].permalink,
            "error": post.error,
            "blocked_by": post.blocked_by,
            "warnings": post.warnings,
            **_advice(post, post.id),
        }
    )


def of_account(account: AccountView) -> Summary:
    return _without_empty(
        {
            "id": account.id,
            "username": account.username,
            "status": account.status,
            "timezone": account.timezone,
            "warnings": account.warnings,
            **_advice(account, None),
        }
    )


def _advice(shown: PostView | AccountView, post_id: str | None) -> Summary:
    if not shown.advice:
        return {}
    steps = commands.worded(shown.advice.steps, shown.username, post_id)
    return {"cause": shown.advice.cause, "steps_for_the_user": [commands.line(*it) for it in steps]}


def _without_empty(fields: Summary) -> Summary:
    return {name: value for name, value in fields.items() if value}
