"""How to try each route and each page. A new one fails `test_every_address.py` until it is here.

Text may name a thing of `neighbours.Things`, such as `$draft`. The try is then made with the other
client's thing, and a GET also with the client's own. `$own` is always the client's own account.
A path's parameters are filled in from `PARAMETERS`, so most addresses need only `[Try()]`.
"""

from dataclasses import dataclass, field

# Each value makes a try of its own.
PARAMETERS = {
    "post_id": ["$draft", "$pending", "$failed", "$published", "$unconfirmed"],
    "account": ["$account", "$username"],
    "name": ["$account", "$username"],
    "import_id": ["$import_id"],
    "key_id": ["$key", "$wider_key"],
    "reference": ["$upload"],
    "series_id": ["$series"],
    "webhook_id": ["$webhook"],
}


@dataclass
class Try:
    query: str = ""
    # JSON for a route, and a form for a page.
    body: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


def asking(*queries):
    return [Try(query) for query in queries]


def sending(*bodies, query="", headers=None):
    return [Try(query, body, headers or {}) for body in bodies]


LATER = "2027-03-20T09:00"
# Both clients have used this as an idempotency key, a row's key and an import's id.
USED = "1"
_ONCE = {"Idempotency-Key": USED}
_POST = {"text": "New", "draft": True}
_ROW = {"row": 1, "key": USED, "post": _POST}
_LABEL = {"action": "label", "add": ["new"]}
_NAMED = ("account=$account", "account=$username")
_FILTERS = ("", *_NAMED, "q=sale", "label=spring", "q=sale&account=$account", "series=$series")
_SHEET = {"name": "plan.csv", "data": "dGV4dCxkcmFmdApSeWUsVFJVRQo="}
_COMPOSED = {"part": "0", "part.0.text": "New", "when": "now", "intent": "draft"}
_COMPOSING = sending(
    _COMPOSED | {"account": "$account"},
    _COMPOSED | {"account": "$own", "also": "$account"},
    _COMPOSED | {"account": "$own", "post": "$draft"},
    _COMPOSED | {"account": "$own", "series": "$series"},
    _COMPOSED | {"account": "$account", "when": "at", "at": LATER, "repeat": "daily"},
)
_CHANGES = [
    f"action=label&add=new&once=1&state=draft&{which}"
    for which in ("all=yes", "all=yes&account=$account", "post=$draft")
]
_HOOK = {"url": "https://hooks.example.com/new"}
_SERIES = _POST | {"start": LATER, "timezone": "UTC", "rule": "FREQ=DAILY"}
_DATE = {"at": "2027-03-25T10:00:00Z"}
_TALLY = {"tally": "$tally"}

ROUTES = {
    "GET /v1/accounts": asking("", "limit=1", "removed=true"),
    "POST /v1/accounts": sending({"access_token": "$token"}),
    "GET /v1/accounts/{account}": [Try()],
    "PATCH /v1/accounts/{account}": sending({"on_break": "resume"}),
    "DELETE /v1/accounts/{account}": [Try()],
    "GET /v1/accounts/{account}/files": [Try()],
    "POST /v1/accounts/{account}/erase": sending({"username": "$username"}),
    "GET /v1/accounts/{account}/insights": [Try()],
    "POST /v1/accounts/{account}/insights/refresh": [Try()],
    "GET /v1/posts/{post_id}/insights": [Try()],
    "GET /v1/accounts/{account}/quota": [Try()],
    "POST /v1/accounts/{account}/retry": [Try()],
    "POST /v1/accounts/{account}/pause": [Try()],
    "POST /v1/accounts/{account}/resume": [Try()],
    "GET /v1/accounts/{account}/slots": [Try()],
    "PATCH /v1/accounts/{account}/slots": sending({"timezone": "Asia/Tokyo"}),
    "GET /v1/accounts/{account}/rehearsal": [Try()],
    "POST /v1/accounts/{account}/rehearsal": [Try()],
    "POST /v1/invitations": [Try()],
    "GET /v1/app": [Try()],
    "PUT /v1/app": sending({"app_id": "1", "app_secret": "a"}),
    "DELETE /v1/app": [Try()],
    "GET /v1/status": [Try()],
    "GET /v1/doctor": [Try()],
    "GET /v1/keys": asking("", "limit=1"),
    "POST /v1/keys": sending(
        {"name": "New", "role": "viewer"},
        {"name": "New", "role": "viewer", "accounts": ["$own", "$username"]},
        {"name": "New", "role": "author", "accounts": ["$own"], "replaces": "$key"},
    ),
    "DELETE /v1/keys/{key_id}": [Try()],
    "POST /v1/keys/{key_id}/link": [Try()],
    "GET /v1/posts": asking(
        *_FILTERS, "limit=1", "limit=1&order=desc", "state=failed", "q=sale&limit=1&state=pending"
    ),
    "POST /v1/posts": [
        *sending(_POST | {"account": "$username"}, _POST | {"account": "$own"}, headers=_ONCE),
        *sending({"account": "$account", "next_slot": True, **_POST}, query="dry_run=true"),
        *sending(_POST | {"account": "$own", "media": ["$upload"]}),
    ],
    "POST /v1/crossposts": sending(
        _POST | {"accounts": ["$own", "$username"]}, _POST | {"accounts": ["$own"]}, headers=_ONCE
    ),
    "GET /v1/posts/{post_id}": [Try()],
    "PATCH /v1/posts/{post_id}": sending({"text": "New"}, {"labels": ["new"]}),
    "POST /v1/posts/{post_id}/cancel": [Try(), Try(headers={"If-Match": '"99"'})],
    "POST /v1/posts/{post_id}/retry": [Try(headers=_ONCE)],
    "POST /v1/posts/{post_id}/approve": [Try()],
    "POST /v1/posts/{post_id}/reject": sending({"reason": "No"}),
    "POST /v1/posts/{post_id}/resubmit": [Try()],
    "POST /v1/posts/{post_id}/take-back": [Try()],
    "GET /v1/posts/{post_id}/candidates": [Try()],
    "POST /v1/posts/{post_id}/resolve": sending({"live": False}),
    "POST /v1/posts/{post_id}/delete": [Try()],
    "POST /v1/retries": sending(
        {"failed": True},
        {"failed": True, "account": "$username"},
        {"ids": ["$failed", "unknown"]},
        {"ids": ["$failed", "unknown"], "dry_run": True},
    ),
    "POST /v1/changes/preview": sending(
        {"change": _LABEL, "filter": {}},
        {"change": _LABEL, "filter": {"account": "$account"}},
        {"change": _LABEL, "ids": ["$draft", "unknown"]},
    ),
    "POST /v1/changes": sending(
        {"change": _LABEL, "idempotency_key": USED, "posts": [{"id": "$draft", "revision": 1}]}
    ),
    "GET /v1/imports": asking("", "limit=1", *_NAMED),
    "POST /v1/imports": sending(
        {"account": "$username", "rows": [_ROW]},
        {"account": "$own", "rows": [_ROW], "import_id": USED},
        {"account": "$own", "rows": [_ROW | {"key": "2"}], "import_id": "$import_id"},
        {"account": "$own", "rows": [_ROW | {"key": "2", "exported_id": "$draft"}]},
        {
            "account": "$own",
            "rows": [_ROW | {"key": "2", "update": {"id": "$draft", "revision": 1}}],
        },
    ),
    "GET /v1/imports/waiting": asking(*_NAMED),
    "POST /v1/imports/{import_id}/undo": [Try()],
    "POST /v1/uploads": sending({"name": "a.jpg", "size": 1, "content_type": "image/jpeg"}),
    "POST /v1/uploads/{reference}/check": [Try()],
    "GET /v1/series": asking("", "limit=1", *_NAMED),
    "POST /v1/series": sending(
        _SERIES | {"account": "$username"},
        _SERIES | {"account": "$own"},
        _SERIES | {"account": "$own", "from_post": "$published"},
        _SERIES | {"account": "$own", "media": ["$upload"]},
        headers=_ONCE,
    ),
    "GET /v1/series/{series_id}": [Try()],
    "PATCH /v1/series/{series_id}": [Try(query, {"text": "New"}) for query in ("", "dry_run=true")],
    "POST /v1/series/{series_id}/approve": [Try()],
    "POST /v1/series/{series_id}/pause": [Try()],
    "POST /v1/series/{series_id}/resume": [Try()],
    "POST /v1/series/{series_id}/end": [Try()],
    "POST /v1/series/{series_id}/dates": sending(_DATE),
    "GET /v1/webhooks": [Try()],
    "POST /v1/webhooks": sending(_HOOK, _HOOK | {"accounts": ["$account"]}, headers=_ONCE),
    "GET /v1/webhooks/{webhook_id}": [Try()],
    "PATCH /v1/webhooks/{webhook_id}": sending({"name": "New"}),
    "DELETE /v1/webhooks/{webhook_id}": [Try()],
    "POST /v1/webhooks/{webhook_id}/test": [Try()],
}

PAGES = {
    "GET /insights": asking("", *_NAMED),
    "POST /accounts/<name>/insights": [Try()],
    "GET /accounts/<name>/report": asking("", "format=csv"),
    "GET /": [Try()],
    "GET /calendar": asking("", "view=month", "view=agenda", *_NAMED),
    "GET /posts": asking(*_FILTERS, "state=failed", "state=published"),
    "GET /drafts": asking(*_FILTERS),
    "GET /crossposts": asking("post=$draft"),
    "GET /posts/<post_id>": [Try()],
    "GET /posts/<post_id>/edit": [Try()],
    "POST /posts/<post_id>/edit": sending(_COMPOSED | {"account": "$own"}),
    "POST /posts/<post_id>/retry": [Try()],
    "POST /posts/<post_id>/reschedule": sending({"at": LATER}),
    "POST /posts/<post_id>/time/check": sending({"at": LATER}),
    "POST /posts/<post_id>/approve": [Try()],
    "POST /posts/<post_id>/reject": sending({"reason": "No"}),
    "POST /posts/<post_id>/resubmit": [Try()],
    "POST /posts/<post_id>/take-back": [Try()],
    "POST /posts/<post_id>/cancel": [Try()],
    "POST /posts/<post_id>/delete": [Try()],
    "GET /posts/<post_id>/resolve": [Try()],
    "POST /posts/<post_id>/resolve": sending({"live": "no"}),
    "GET /compose": asking("", "account=$account", "copy=$draft"),
    "POST /compose": _COMPOSING,
    "POST /compose/check": _COMPOSING,
    "POST /compose/reopen": _COMPOSING,
    "POST /uploads": sending({"name": "a.jpg", "size": "1", "type": "image/jpeg"}),
    "POST /uploads/check": sending({"reference": "$upload"}),
    "POST /retries": sending({"id": "$failed", "revision.$failed": "1"}),
    "POST /retries/held": [Try()],
    "GET /changes": asking(*_CHANGES),
    "GET /changes/preview": asking(*_CHANGES),
    "POST /changes/preview": [Try(query, _TALLY) for query in _CHANGES],
    "POST /changes": [Try(_CHANGES[0], _TALLY)],
    "GET /import": asking("", "account=$account"),
    "POST /import": sending(_SHEET | {"account": "$account"}, _SHEET | {"account": "$own"}),
    "POST /import/store": sending(_SHEET | {"account": "$account"}),
    "GET /import/<import_id>/undo": [Try()],
    "POST /import/<import_id>/undo": [Try()],
    "GET /accounts": [Try()],
    "POST /accounts": sending({"access_token": "$token"}),
    "POST /invitations": [Try()],
    "GET /accounts/<name>": [Try()],
    "POST /accounts/<name>/settings": sending({"on_break": "resume"}),
    "POST /accounts/<name>/pause": [Try()],
    "POST /accounts/<name>/resume": [Try()],
    "POST /accounts/<name>/remove": [Try()],
    "GET /accounts/<name>/erase": [Try()],
    "GET /accounts/<name>/export": [Try()],
    "POST /accounts/<name>/erase": sending({"username": "$username"}),
    "POST /accounts/<name>/retry": [Try()],
    "POST /accounts/<name>/slots": sending({"timezone": "UTC", "slots": "mon 09:00"}),
    "GET /accounts/<name>/rehearsal": [Try()],
    "POST /accounts/<name>/rehearsal": [Try()],
    "GET /keys": [Try()],
    "POST /keys": sending(
        {"name": "New", "role": "viewer", "reach": "all"},
        {"name": "New", "role": "viewer", "accounts": "$account"},
    ),
    "POST /keys/<key_id>/link": [Try()],
    "POST /keys/<key_id>/revoke": [Try()],
    "GET /series": asking("", *_NAMED),
    "GET /series/<series_id>": [Try()],
    "GET /series/<series_id>/edit": [Try()],
    "POST /series/<series_id>/edit": sending(_COMPOSED),
    "POST /series/<series_id>/remove-content": sending({"turn": "0"}),
    "POST /series/<series_id>/approve": [Try()],
    "POST /series/<series_id>/pause": [Try()],
    "POST /series/<series_id>/resume": [Try()],
    "POST /series/<series_id>/end": [Try()],
    "POST /series/<series_id>/dates": sending(_DATE),
    "GET /webhooks": [Try()],
    "POST /webhooks": sending(
        _HOOK | {"which_events": "all", "which_accounts": "all"},
        _HOOK | {"which_events": "all", "accounts": "$account"},
    ),
    "GET /webhooks/<webhook_id>": [Try()],
    "POST /webhooks/<webhook_id>/change": sending({"name": "New"}),
    "POST /webhooks/<webhook_id>/test": [Try()],
    "POST /webhooks/<webhook_id>/remove": [Try()],
    "GET /settings": [Try()],
    "POST /settings": sending({"timezone": "UTC"}),
    "POST /sign-out": [Try()],
}

# They act for no key.
WITHOUT_A_KEY = {"POST /sign-in", "GET /welcome", "POST /welcome", "GET /assets/<version>.<ending>"}
