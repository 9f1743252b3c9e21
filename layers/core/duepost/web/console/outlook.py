"""What will happen to a post, in words. The composer says it before, and a note after."""

from datetime import datetime

from flask import g

from duepost import clock, settings
from duepost.accounts import account_queries
from duepost.model.account_view import AccountView
from duepost.model.post_view import PostView
from duepost.scheduling import calendar
from duepost.web.console import display, times


def of(post: PostView) -> str:
    if post.state not in ("draft", "pending", "running"):
        return f"This post is {post.state}."
    if post.waiting_for == "confirmation":
        return "Checking whether it went live."
    account = account_queries.get(post.account, g.actor)
    is_ahead = post.scheduled_at > clock.now()
    remarks = about_time(account, post.scheduled_at, post.id) if is_ahead else []
    if post.state != "draft" and (hindered := hindrance(account)):
        plan = _plan(post, account) if is_ahead else "It can't go out yet."
        return " ".join([plan, hindered, *remarks])
    return " ".join([_plan(post, account), *remarks])


def _plan(post: PostView, account: AccountView) -> str:
    when = times.in_sentence(post.scheduled_at)
    if post.status == "rejected":
        return "It stays rejected until it is resubmitted."
    if post.state == "draft":
        return f"Saved as a draft for {when}." if post.timed else "Saved as a draft."
    if post.next_due_at:
        due = times.in_sentence(post.next_due_at)
        return (
            f"Expected {due} at the earliest." if display.why_in_line(post) else f"Next try: {due}."
        )
    if post.scheduled_at > clock.now():
        return f"Scheduled for {when}."
    # No publisher has looked at the post yet, so only its account tells that it will wait.
    return "It goes out by itself once Threads is back." if account.outage else "Going out now."


def hindrance(account: AccountView) -> str | None:
    """What keeps the account's posts from going out until a person acts."""
    if account.trouble:
        return account.trouble
    if settings.get().paused:
        return f"Publishing is paused for every account. {pause_limit()}"
    return f"@{account.username} is paused. {pause_limit()}" if account.paused else None


def pause_limit() -> str:
    limit = times.length(settings.rules().max_lateness)
    return f"Posts wait until it is resumed, and any that is {limit} late by then is missed."


def about_time(account: AccountView, moment: datetime, post_id: str | None) -> list[str]:
    """What someone should know who gives a post this time."""
    remarks = []
    if own := times.of_account(moment, account):
        remarks.append(f"For @{account.username} that is {own}.")
    if set(calendar.posts_at(account.id, moment, g.actor)) - {post_id}:
        remarks.append(f"Another post of @{account.username} has the same time.")
    return remarks
