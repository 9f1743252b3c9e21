"""The owner's Meta app. It is optional: a pasted long-lived token needs none."""

from msgspec.structs import replace

from duepost.access import policy
from duepost.accounts import tokens
from duepost.errors import Conflict
from duepost.model.actor import Actor
from duepost.schemas.accounts import AppView, NewApp
from duepost.store import meta_apps
from duepost.store.meta_apps import StoredApp
from duepost.telemetry import log
from duepost.threads import oauth
from duepost.threads.errors import ThreadsError
from duepost.threads.oauth import App

REDIRECT_PATH = "/meta/callback"
DEAUTHORIZE_PATH = "/meta/deauthorize"
DELETION_PATH = "/meta/deletion"


def find() -> App | None:
    stored = meta_apps.repo.find(meta_apps.ID)
    return App(stored.app_id, tokens.unseal(meta_apps.ID, stored.sealed_secret)) if stored else None


def is_set() -> bool:
    return meta_apps.repo.find(meta_apps.ID) is not None


def get() -> App:
    if app := find():
        return app
    raise Conflict("No Meta app is set.", "no-meta-app")


def store(request: NewApp, base_url: str, actor: Actor) -> AppView:
    """Meta barely documents the check of the pair, so a refusal only gives a warning."""
    policy.require(actor, "manage_app")
    app = App(request.app_id.strip(), request.app_secret.strip())
    new = StoredApp(
        id=meta_apps.ID, app_id=app.id, sealed_secret=tokens.seal(meta_apps.ID, app.secret)
    )
    meta_apps.repo.upsert(
        new, lambda old: replace(old, app_id=new.app_id, sealed_secret=new.sealed_secret)
    )
    log.info("Meta app set", by=actor.label)
    try:
        oauth.app_token(app)
    except ThreadsError as error:
        warning = f"Threads did not confirm this id and secret. Use the app's Threads pair. {error}"
        return replace(show(base_url, actor), warnings=(warning,))
    return show(base_url, actor)


def forget(base_url: str, actor: Actor) -> AppView:
    policy.require(actor, "manage_app")
    meta_apps.repo.discard(meta_apps.ID)
    log.info("Meta app erased", by=actor.label)
    return show(base_url, actor)


def show(base_url: str, actor: Actor) -> AppView:
    policy.require(actor, "manage_app")
    stored, base = meta_apps.repo.find(meta_apps.ID), base_url.rstrip("/")
    return AppView(
        app_id=stored.app_id if stored else None,
        redirect_url=base + REDIRECT_PATH,
        deauthorize_url=base + DEAUTHORIZE_PATH,
        deletion_url=base + DELETION_PATH,
    )
