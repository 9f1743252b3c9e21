"""Every transition from every state."""

from datetime import timedelta
from typing import get_args

import pytest
from msgspec.structs import replace

from duepost.errors import Conflict
from duepost.maintenance import restore_holds
from duepost.model import actions, allowed_actions, doubts, lifecycle
from duepost.model.account import Account
from duepost.model.content import Content
from duepost.model.failure import Failure
from duepost.model.post import Container, Part, Post, State
from duepost.model.post_view import PostStatus, view
from duepost.model.timing import Rules
from tests.world import ADMIN, START

MINUTE = timedelta(minutes=1)
RULES = Rules(3, 10 * MINUTE, MINUTE, 10 * MINUTE, timedelta(days=1), MINUTE)
NOW, LATER = START, START + 4 * MINUTE
TRANSIENT = Failure(kind="transient", reason="unavailable", message="Down")
PERMANENT = Failure(kind="permanent", reason="invalid", message="No")
PART = Part(content=Content(text="Rye"))

SCHEDULED = Post(
    id="P",
    account="1",
    username="bakery",
    state="pending",
    scheduled_at=NOW,
    created_at=NOW - MINUTE,
    parts=(PART,),
    max_attempts=3,
).noting(NOW, "scheduled")


def claim(post, now=NOW):
    return lifecycle.claim(post, now, now + 2 * MINUTE, RULES)


RUNNING = claim(SCHEDULED).changing_part(container=Container(id="1", created_at=NOW), marked_at=NOW)
DOUBTING = doubts.raised(RUNNING, TRANSIENT, NOW)
PUBLISHED = lifecycle.published(lifecycle.went_live(RUNNING, "7", NOW), NOW)
HALF_LIVE = lifecycle.went_live(replace(RUNNING, parts=(*RUNNING.parts, PART)), "7", NOW)
BROKEN = lifecycle.attempt_failed(HALF_LIVE, TRANSIENT, NOW, RULES)
ACCOUNT = Account(id="1", username="bakery", connected_at=NOW)
REPUBLISHED = actions.retry(PUBLISHED, NOW, ADMIN, republish=True)
REJECTED = actions.reject(replace(SCHEDULED, state="draft"), NOW, ADMIN, "No")


def restored(post):
    return restore_holds.held([post], [], NOW)[0][post.id]


POSTS = {
    "draft": replace(SCHEDULED, state="draft"),
    "rejected": REJECTED,
    "revised": actions.edit(REJECTED, [Content(text="Oat")], NOW, "stop", NOW, ADMIN),
    "scheduled": SCHEDULED,
    "at_risk": replace(SCHEDULED, at_risk="No"),
    "overdue": replace(SCHEDULED, scheduled_at=NOW - 6 * MINUTE),
    "waiting": lifecycle.waiting(RUNNING, "paused", NOW + 10 * MINUTE, NOW, RULES),
    "retrying": lifecycle.attempt_failed(RUNNING, TRANSIENT, NOW, RULES),
    "in doubt": doubts.awaiting_verdict(DOUBTING, NOW, RULES),
    "running": RUNNING,
    "published": PUBLISHED,
    "deleted": actions.part_deleted(PUBLISHED, "7", NOW, ADMIN),
    "failed": lifecycle.attempt_failed(RUNNING, PERMANENT, NOW, RULES),
    "broken": BROKEN,
    "being deleted": actions.begin_deletion(BROKEN, NOW, ADMIN),
    "missed": lifecycle.missed(RUNNING, NOW, RULES),
    "unconfirmed": lifecycle.unconfirmed(DOUBTING, NOW, RULES),
    "outage": lifecycle.waiting(RUNNING, "outage", NOW + 10 * MINUTE, NOW, RULES),
    "backlog": actions.release(SCHEDULED, NOW, ADMIN, NOW + 10 * MINUTE),
    "held": restored(SCHEDULED),
    "held in doubt": restored(RUNNING),
    "held bundle": restored(replace(SCHEDULED, parts=(PART, PART))),
    "republished": REPUBLISHED,
    "failed copy": lifecycle.failed(REPUBLISHED, PERMANENT, NOW),
    "cancelled": actions.cancel(SCHEDULED, NOW, ADMIN),
}
ACTIONS = {
    "edit": lambda post: actions.edit(post, post.contents, LATER, "stop", NOW, ADMIN),
    "cancel": lambda post: actions.cancel(post, NOW, ADMIN),
    "retry": lambda post: actions.retry(post, NOW, ADMIN),
    "retry_at": lambda post: actions.retry(post, NOW, ADMIN, at=LATER),
    "release": lambda post: actions.release(post, NOW, ADMIN, LATER),
    "republish": lambda post: actions.retry(post, NOW, ADMIN, republish=True),
    "approve": lambda post: actions.approve(post, NOW, ADMIN),
    "reject": lambda post: actions.reject(post, NOW, ADMIN, "No"),
    "resubmit": lambda post: actions.resubmit(post, NOW, ADMIN),
    "take_back": lambda post: actions.take_back(post, NOW, ADMIN),
    "live": lambda post: actions.resolve_live(post, "8", NOW, ADMIN),
    "not_live": lambda post: actions.resolve_not_live(post, NOW, ADMIN),
    "delete": lambda post: actions.begin_deletion(post, NOW, ADMIN),
}
# The state that follows. A dash is a refusal, and an equals sign changes nothing.
TABLE = """
              | edit      cancel    retry   retry_at release republish approve reject    live      not_live delete    resubmit take_back
draft         | draft     cancelled pending pending  pending pending   pending draft     -         -        -         -        -
rejected      | draft     cancelled -       -        -       -         -       -         -         -        -         draft    -
revised       | draft     cancelled -       -        -       -         pending -         -         -        -         draft    -
scheduled     | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        draft
at_risk       | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        draft
overdue       | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        draft
waiting       | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        draft
retrying      | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        draft
in doubt      | -         -         pending -        pending pending   -       -         -         -        -         -        -
running       | -         -         =       =        =       =         -       -         -         -        -         -        -
published     | -         -         -       -        -       pending   -       -         -         -        published -        -
deleted       | -         -         -       -        -       pending   -       -         -         -        =         -        -
failed        | failed    cancelled pending pending  pending pending   -       -         -         -        -         -        draft
broken        | failed    cancelled pending pending  pending pending   -       -         -         -        failed    -        -
being deleted | failed    cancelled -       -        -       -         -       -         -         -        =         -        -
missed        | failed    cancelled pending pending  pending pending   -       -         -         -        -         -        draft
unconfirmed   | -         -         pending -        pending pending   -       -         published failed   -         -        -
cancelled     | cancelled =         pending pending  pending pending   -       -         -         -        -         -        draft
outage        | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        draft
backlog       | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        draft
held          | failed    cancelled pending pending  pending pending   -       -         published -        -         -        -
held in doubt | -         -         pending -        pending pending   -       -         published failed   -         -        -
held bundle   | failed    cancelled pending pending  pending pending   -       -         failed    -        -         -        -
republished   | pending   cancelled pending pending  pending pending   -       -         -         -        -         -        -
failed copy   | failed    cancelled pending pending  pending pending   -       -         -         -        failed    -        -
"""  # noqa: E501
(_, HEADER), *ROWS = (line.split("|") for line in TABLE.strip("\n").splitlines())
EXPECTED = {
    (name.strip(), action): cell
    for name, cells in ROWS
    for action, cell in zip(HEADER.split(), cells.split(), strict=True)
}


def test_the_table_has_every_state_status_and_action():
    assert EXPECTED.keys() == {(name, action) for name in POSTS for action in ACTIONS}
    assert {post.state for post in POSTS.values()} == set(get_args(State))
    for status in get_args(PostStatus):
        assert view(POSTS[status], None, NOW).status == status


@pytest.mark.parametrize(("name", "action"), EXPECTED)
def test_what_a_person_asks_for(name, action):
    before, expected = POSTS[name], EXPECTED[name, action]
    if expected == "-":
        with pytest.raises(Conflict):
            ACTIONS[action](before)
        return
    after = ACTIONS[action](before)
    if expected == "=":
        assert after == before
    else:
        assert after.state == expected
        assert after.revision > before.revision
        assert after.history[-1].by == ADMIN.name


@pytest.mark.parametrize("name", POSTS)
def test_a_post_offers_the_actions_that_would_change_it(name):
    changing = {action for action in ACTIONS if EXPECTED[name, action] not in "-="}
    offered = changing - {"retry_at", "release", "live", "not_live"} | (
        {"resolve"} if "live" in changing else set()
    )
    if "retry" in offered:
        offered.remove("republish")  # It is then only a retry.
    if name == "being deleted":
        offered.add("delete")  # A repeat goes on with what is left.
    assert set(allowed_actions.of(POSTS[name], ACCOUNT)) == offered
    removed = allowed_actions.of(POSTS[name], replace(ACCOUNT, state="removed"))
    assert set(removed) == offered - {"retry", "republish", "approve", "take_back"}


@pytest.mark.parametrize("name", ["draft", "scheduled", "failed", "missed", "held", "cancelled"])
def test_a_release_keeps_a_time_that_is_still_ahead(name):
    after = actions.release(replace(POSTS[name], scheduled_at=LATER), NOW, ADMIN, NOW)
    assert (after.state, after.due_at, after.backlog) == ("pending", LATER, False)


@pytest.mark.parametrize("name", ["outage", "backlog"])
def test_a_post_in_line_has_advice_only_once_no_publisher_looks_at_it(name):
    assert view(POSTS[name], ACCOUNT, NOW + 11 * MINUTE).advice is None
    assert view(POSTS[name], ACCOUNT, NOW + 16 * MINUTE).advice.steps == ("check_stack",)


DUE = {"overdue", "scheduled", "at_risk", "republished"}
GATED = {"waiting", "retrying", "outage", "backlog"}


@pytest.mark.parametrize("name", POSTS)
@pytest.mark.parametrize(
    ("after", "claimed", "missed"),
    [
        (-MINUTE, {"overdue"}, set()),
        (0 * MINUTE, DUE, set()),
        (
            10 * MINUTE,
            DUE | GATED | {"in doubt", "running"},
            set(),
        ),
        # A post that may be live is never missed: it is claimed to learn its fate.
        (
            timedelta(days=2),
            {"in doubt", "running"},
            DUE | GATED,
        ),
    ],
)
def test_what_a_publisher_may_claim(name, after, claimed, missed):
    post = claim(POSTS[name], NOW + after)
    assert (post and post.state) == (
        "running" if name in claimed else "failed" if name in missed else None
    )


LAST_TRY = {"attempt_count": 3}
QUOTA = replace(TRANSIENT, reason="quota")
ENDINGS = {
    "transient": lambda post: lifecycle.attempt_failed(post, TRANSIENT, NOW, RULES),
    "permanent": lambda post: lifecycle.attempt_failed(post, PERMANENT, NOW, RULES),
    "limit": lambda post: lifecycle.attempt_failed(post, QUOTA, NOW, RULES),
    "no answer yet": lambda post: doubts.awaiting_verdict(doubt(post), NOW, RULES),
    "no answer": lambda post: doubts.unanswered(doubt(post), NOW, RULES, may_answer_later=False),
    "not live": lambda post: doubts.found_not_live(doubt(post), NOW, RULES, reusable=True),
    "live": lambda post: doubts.found_live(doubt(post), "8", NOW, RULES),
}


def doubt(post):
    return doubts.raised(post, TRANSIENT, NOW)


@pytest.mark.parametrize(
    ("post", "statuses"),
    [
        (RUNNING, "retrying failed waiting waiting unconfirmed running running"),
        (replace(RUNNING, **LAST_TRY), "failed failed waiting waiting unconfirmed failed running"),
        (HALF_LIVE, "failed failed waiting waiting unconfirmed failed running"),
        (
            replace(HALF_LIVE, on_break="resume"),
            "retrying failed waiting waiting unconfirmed running running",
        ),
    ],
    ids=["first attempt", "last attempt", "bundle", "bundle that resumes"],
)
def test_how_an_attempt_can_end(post, statuses):
    assert [view(end(post), None, NOW).status for end in ENDINGS.values()] == statuses.split()


@pytest.mark.parametrize("name", POSTS)
def test_advice_names_no_action_that_would_be_refused(name):
    shown = view(POSTS[name], ACCOUNT, NOW)
    steps = shown.advice.steps if shown.advice else ()
    assert {"edit", "retry", "cancel"} & {*steps} <= {*shown.actions}
