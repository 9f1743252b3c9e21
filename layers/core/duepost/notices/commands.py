"""Advice for someone at a terminal. Emails, the webhook and the CLI all word its steps here."""

import shlex
from collections.abc import Iterator, Sequence

# For each step of `model.advice`, what to do and the command that does it.
_WORDS: dict[str, tuple[tuple[str, str | None], ...]] = {
    "retry": (("Publish it now", "duepost post retry {post}"),),
    "edit": (("Correct it", "duepost post edit {post}"),),
    "replace_item": (("Replace that item, or make it reachable", "duepost post edit {post}"),),
    "cancel": (("To drop it", "duepost post cancel {post}"),),
    "resolve_live": (
        ("Look at the account. If it is there", "duepost post resolve {post} --live"),
    ),
    "resolve_not_live": (("If it isn't", "duepost post resolve {post} --not-live"),),
    "wait": (("Wait a while", None),),
    "resume": (("Resume the account", "duepost account resume {account}"),),
    "reconnect": (
        ("Connect the account again", "duepost account connect"),
        ("Or paste a new token", "duepost account add"),
    ),
    "retry_account": (("Then publish what failed meanwhile", "duepost account retry {account}"),),
    "release": (("Release all such posts; a later time stays", "duepost post retry --held"),),
    "release_one": (("If it isn't; a later time stays", "duepost post retry --held {post}"),),
    "check_key": (("Check that the key, the stack's TokenKey, is enabled", None),),
    "check_restriction": (("Check the account's status in the Threads app", None),),
    "approve": (("Read and approve it", "duepost post approve {post}"),),
    "approve_for_later": (("Approve it for a new time", "duepost post approve {post} --at TIME"),),
    "reject": (("Or reject it", "duepost post reject {post} --reason TEXT"),),
    "revise": (("Change it", "duepost post edit {post}"),),
    "resubmit": (("Send it for approval again", "duepost post resubmit {post}"),),
    "show_series": (("See it", "duepost series show {post}"),),
    "approve_series": (("Approve it", "duepost series approve {post}"),),
    "edit_series": (("Correct it", "duepost series edit {post}"),),
    "check_stack": (("See what holds the stack up", "duepost doctor"),),
}


def worded(
    steps: Sequence[str], username: str, post_id: str | None = None
) -> Iterator[tuple[str, str | None]]:
    """Gives each step's text and command."""
    for position, step in enumerate(steps):
        for text, command in _WORDS.get(step, ()):
            yield (
                "Then publish it" if step == "retry" and position else text,
                command and command.format(post=post_id, account=shlex.quote(username)),
            )


def line(text: str, command: str | None) -> str:
    return f"{text}: {command}" if command else f"{text}."
