"""A fake Threads API that misbehaves on request and records what really went live.

It is modelled on Meta's documentation and on public bug reports, not on the live service. It
shares no code with `duepost`, so that it can judge it, and it never fetches a media URL.

    fake = FakeThreads()
    bakery = fake.add_account("bakery")             # .id, .username, .token
    fake.fail(Fault("publish", "code_10", goes_live=True))
    http = httpx.Client(transport=fake.transport(), base_url="https://graph.threads.net")
    ...
    assert [post.text for post in fake.live] == ["Fresh bread"]

Three ways to run it
    fake.transport()           In process. Time is `FakeThreads(now=..., sleep=...)`.
    with serve(fake) as url    HTTP on 127.0.0.1, from a thread. It waits in real time.
    with spawn() as remote     HTTP from its own process, at `remote.url`; see `RemoteFake`.

    `python -m duepost_tools.fake_threads [--port N] [--profile standard|instant]
    [--accept-any-token]` prints its URL. A server is steered with JSON under /_fake/:
    POST accounts, PUT profile, POST and DELETE faults, GET live, GET calls.

The record
    fake.live    A `LivePost` for each post made through the API, in order: id, account (its
                 id), username, container_id, at, text, params, parent_id, children, spoilers,
                 deleted.
    fake.calls   A `Call` for each request: arrived_at, at, name, account, params, outcome,
                 target, token, fault. The outcome is "ok", a code ("100", "24/4279009") or a
                 breakdown's name.

Behaviour
    `Profile` lists every delay and switch. INSTANT has no delays, and STANDARD has recorded
    ones; `fake.profile` may be replaced at any time. A call takes effect at the end of its
    latency. In both profiles a second publish makes a second post, a video reply published
    within 40 s of FINISHED loses its parent, and a container expires after 24 hours.

    The fake is stricter than Threads may be. Code 100 answers an unknown parameter, a wrong wire
    form, a forbidden combination, or an option on the wrong container: a carousel item takes
    only its URL and alt text. A post to quote or reply to must exist; `fake.add_post` makes one.

    Spoiler offsets count UTF-16 units. A list has `paging.next` while more follow. Each quota's
    fields need its scope. After `fake.break_link(url)`, a card for that URL is refused at publish.

Insights
    A post's figures are its `insights`, and an account's are `fake.audience(account)`; all are 0
    until set. A repost has none, and asking a post for `clicks` fails the call. Profile views come
    by Pacific day, for two years. The follower metrics refuse a range.

Faults
    `fake.fail(Fault(call, error, ...))` arms one, `fake.clear_faults()` disarms all. At most one
    strikes a call: the oldest that fits. `Fault` explains times, goes_live, matching, unless,
    account, probability and skip.

    call: any, create, status, publish, permalink (any read of one post), list, quota, me, delete,
        repost, insights, user_insights, location_search, refresh, exchange (for a long-lived
        token), authorize, code_exchange, app_token, debug_token.

    error: `GraphError(code, subcode, status, is_transient, headers, message)`, or a name:
        timeout, broken_connection, non_json_5xx
        connect_error                       never takes effect; a server can only hang up
        code_1, code_2, code_10             all under HTTP 500
        code_100, code_100_under_500
        code_190, token_expired, token_revoked
        not_found, translated               24/4279009, the second with Spanish user texts
        invalid_children                    100/4279004
        link_attachment                     -1/4279047
        media_fetch                         1/2207052
        throttled, throttled_with_headers   code 4; the headers say 15 minutes
        throttled_429, throttled_user       code 4 with Retry-After: 900; code 17
        rate_limit                          613/4279002
        over_quota                          9/2207042; `ERRORS` has these and the rarer ones

    Or a fate, which lets the call through and outlasts `clear_faults`. The first four befall the
    container that the call makes or names.
        container_error                     ends as ERROR, with `error_message`
        in_progress                         stays IN_PROGRESS for `seconds`
        lost                                24/4279009 for good
        expired                             EXPIRED at once
        vanishes                            the published post is gone after `seconds`
        slow                                the reply comes `seconds` after the effect

Accounts
    A token comes as a Bearer header, in the query or in the form. It lasts 60 days, or an hour
    if short-lived, and can be refreshed after 24 hours. Its grant lasts 90 days, and a refresh
    extends that unless the account is `private`. See `add_account`, `issue_token`,
    `tokens`, `revoke`, `use_quota` and `signed_request`. The app is `fake.app_id` and
    `fake.app_secret`. /oauth/authorize redirects straight back, for the account given to
    `sign_in`, or else the newest. With `accept_any_token`, an unknown token makes an account
    named after it, and any app id and secret will do.
"""

from .accounts import SCOPES
from .errors import ERRORS, GraphError
from .fake import FakeThreads
from .faults import Fault
from .profile import INSTANT, STANDARD, Profile
from .remote import RemoteFake, spawn
from .server import serve
from .world import Account, Call, LivePost

__all__ = [
    "ERRORS",
    "INSTANT",
    "SCOPES",
    "STANDARD",
    "Account",
    "Call",
    "FakeThreads",
    "Fault",
    "GraphError",
    "LivePost",
    "Profile",
    "RemoteFake",
    "serve",
    "spawn",
]
