"""Who may do what. Every service asks here before it acts."""

from collections.abc import Collection
from typing import Literal

from duepost.errors import Forbidden, NotFound
from duepost.model import reviewing
from duepost.model.actor import ROLES, Actor, Role
from duepost.model.allowed_actions import PostAction
from duepost.model.post import Post

Action = (
    PostAction
    | Literal[
        "read",
        "create",
        "import",
        "upload",
        "pause",
        "set_slots",
        "configure_account",
        "refresh_insights",
        "diagnose",
        "connect_account",
        "remove_account",
        "erase_account",
        "manage_keys",
        "manage_webhooks",
        "manage_app",
        "restore",
    ]
)

# The least role for each action, and how a refusal names the action.
_RULES: dict[Action, tuple[Role, str]] = {
    "read": ("viewer", "Reading"),
    "upload": ("author", "Uploading"),
    "import": ("author", "Importing"),
    "create": ("editor", "A post that isn't a draft"),
    "edit": ("editor", "Editing a post that isn't a draft"),
    "cancel": ("editor", "Cancelling a post that isn't a draft"),
    "retry": ("editor", "Retrying"),
    "republish": ("editor", "Republishing"),
    "approve": ("editor", "Approving"),
    "reject": ("editor", "Rejecting"),
    "resubmit": ("author", "Resubmitting"),
    "take_back": ("editor", "Taking a post back to draft"),
    "resolve": ("editor", "Resolving"),
    "delete": ("editor", "Deleting from Threads"),
    "pause": ("editor", "Pausing or resuming an account"),
    "set_slots": ("editor", "Setting slots"),
    "configure_account": ("editor", "Changing an account's settings"),
    "refresh_insights": ("editor", "Refreshing insights"),
    "diagnose": ("editor", "Checking the stack"),
    "connect_account": ("admin", "Connecting an account"),
    "remove_account": ("admin", "Removing an account"),
    "erase_account": ("admin", "Erasing an account"),
    "manage_keys": ("admin", "Managing keys"),
    "manage_webhooks": ("admin", "Managing webhooks"),
    "manage_app": ("admin", "Managing the Meta app"),
    "restore": ("admin", "Restoring a backup"),
}
_RULES_FOR_DRAFTS: dict[Action, tuple[Role, str]] = {
    **_RULES,
    "create": ("author", "Writing a draft"),
    "edit": ("author", "Editing a draft"),
    "cancel": ("author", "Cancelling a draft"),
}
# These bear on every account, so no role allows them to a key for some.
_ON_EVERY_ACCOUNT: frozenset[Action] = frozenset({"manage_app", "restore"})


def least_role(action: Action, *, draft: bool = False) -> Role:
    return _rule(action, draft)[0]


def allows(
    actor: Actor, action: Action, account: str | None = None, *, draft: bool = False
) -> bool:
    """`account` is an id. Without one, it says whether the actor may do this on any account."""
    return reaches(actor, account) and not _refusal(actor, action, draft)


def require(
    actor: Actor, action: Action, account: str | None = None, *, draft: bool = False
) -> None:
    """A service looks its account or post up with `reaches` first, to refuse in its own words."""
    if not reaches(actor, account):
        raise NotFound("There is no such account or post.")
    if refusal := _refusal(actor, action, draft):
        raise Forbidden(refusal)


def allows_on(actor: Actor, action: PostAction, post: Post) -> bool:
    is_draft = post.state == "draft"
    return allows(actor, action, post.account, draft=is_draft) and not _is_anothers(actor, post)


def require_on(actor: Actor, action: PostAction, post: Post) -> None:
    require(actor, action, post.account, draft=post.state == "draft")
    if _is_anothers(actor, post):
        raise Forbidden(
            "An author changes only their own drafts, and this one was made with another key. "
            "Changing it needs the editor role."
        )


def is_author_of(actor: Actor, post: Post) -> bool:
    """By key, never by name: two keys can share one."""
    return actor.holder is not None and actor.holder == reviewing.of(post).author.holder


def _is_anothers(actor: Actor, post: Post) -> bool:
    return actor.role == "author" and post.state == "draft" and not is_author_of(actor, post)


def reaches(actor: Actor, account: str | None) -> bool:
    """Whether the account with this id exists for the actor, whatever their role."""
    return account is None or actor.accounts is None or account in actor.accounts


def covers(actor: Actor, accounts: Collection[str] | None) -> bool:
    """Whether the actor reaches all these accounts. None means every account, later ones too."""
    return actor.accounts is None or (accounts is not None and actor.accounts.issuperset(accounts))


def _rule(action: Action, draft: bool) -> tuple[Role, str]:
    return (_RULES_FOR_DRAFTS if draft else _RULES)[action]


def _refusal(actor: Actor, action: Action, draft: bool) -> str | None:
    role, name = _rule(action, draft)
    if ROLES.index(actor.role) < ROLES.index(role):
        return f"{name} needs the {role} role; this key has the {actor.role} role."
    if action in _ON_EVERY_ACCOUNT and not covers(actor, None):
        return f"{name} needs a key for all accounts; this key is for some."
    return None
