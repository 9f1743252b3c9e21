"""Every kind of record in the table."""

from typing import Any

from duepost.store import (
    accounts,
    api_keys,
    backfills,
    codes,
    console_sessions,
    deletions,
    digests,
    figures,
    import_records,
    meta_apps,
    outage_notices,
    posts,
    rehearsals,
    reminders,
    reservations,
    retry_keys,
    series,
    slot_changes,
    upload_records,
    webhook_deliveries,
    webhooks,
)
from duepost.store.repository import Repository

_ALL: tuple[Repository[Any], ...] = (
    accounts.repo,
    accounts.usernames,
    api_keys.repo,
    backfills.repo,
    codes.repo,
    console_sessions.repo,
    deletions.repo,
    digests.repo,
    *figures.REPOSITORIES,
    import_records.imports,
    import_records.batches,
    import_records.replaced,
    import_records.row_posts,
    upload_records.uploads,
    upload_records.uses,
    meta_apps.repo,
    outage_notices.repo,
    posts.repo,
    rehearsals.repo,
    reminders.repo,
    reservations.repo,
    retry_keys.repo,
    series.repo,
    slot_changes.repo,
    webhooks.repo,
    webhook_deliveries.repo,
)
REPOSITORIES = {each.kind: each for each in _ALL}
