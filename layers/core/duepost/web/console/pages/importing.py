"""Import: choose a file, see what it would schedule, store it a batch at a time, or undo it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from flask import Response, g, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from duepost import ids
from duepost.accounts import account_queries
from duepost.media import limits
from duepost.scheduling import file_imports, import_history, import_undoing
from duepost.scheduling.file_imports import FileImport, PreviewOutdated, UploadsNeeded
from duepost.schemas.imports import ImportQuery, Undo
from duepost.sheets.encodings import UnsureEncoding
from duepost.sheets.layouts import UnknownColumns
from duepost.sheets.rows import BadFile, Setting
from duepost.web.console import import_form, times
from duepost.web.console.display import counted
from duepost.web.console.import_form import ImportForm
from duepost.web.console.pages.session import zone_names
from duepost.web.console.site import done, link, may, page, render

# The form holds the file in base64, and Lambda encodes that again within its 6 MB.
MAX_FILE_BYTES = 3_000_000
_MAX_FORM_BYTES = 4_400_000
ROWS_A_PAGE = 100
_HOW_TO_SET: dict[Setting, str] = {
    "date_order": "Choose the date order below.",
    "timezone": "Choose the time zone below.",
    "encoding": "Choose its encoding below.",
    "columns": "Say below what each column holds.",
}
_NOTES = {
    "updated": ("post", "Updated {}."),
    "before": ("row", "{} had been imported before."),
    "cancelled": ("row", "{} had been imported before, and cancelled since."),
    "left": ("waiting post", "Left {} unchanged."),
    "skipped": ("row", "Skipped {}."),
    "bad": ("row", "{} could not be scheduled; preview the file to see why."),
}
_UNDO_NOTES = {
    "cancelled": ("post", "Cancelled {}."),
    "reverted": ("post", "Reverted {}."),
    "kept": ("post", "Kept {} that had gone out or changed."),
}


@page("GET", "/import", "import")
def choose_file() -> ResponseReturnValue:
    given = import_form.sent()
    return _chooser(ImportForm(given.account, given.timezone, given.date_order))


@page("POST", "/import", "import", max_bytes=_MAX_FORM_BYTES)
def preview_import() -> ResponseReturnValue:
    return _preview(import_form.sent())


@page("POST", "/import/store", "import", max_bytes=_MAX_FORM_BYTES)
def store_import() -> ResponseReturnValue:
    form = import_form.sent()
    try:
        progress = file_imports.store(
            _file(form), form.shown, form.choices, g.actor, form.start, form.uploaded.split()
        )
    except UploadsNeeded as needed:
        return render("import_uploads.html", form=form, files=needed.files)
    except BadFile as error:
        return _bad_file(form, error)
    except PreviewOutdated as error:
        why = "Not every file could be uploaded." if any(it.problem for it in form.files) else error
        return _preview(replace(form, start=0, choice={}), f"{why} Look it over again.")
    form = form.adding(progress.totals)
    if progress.next is not None:
        return render(
            "import_progress.html",
            doing="Importing",
            action="/import/store",
            carried=replace(form, start=progress.next).fields(),
            words=f"{progress.next} of {progress.total} rows of {form.name}",
            value=progress.next,
            total=progress.total,
        )
    note = [f"Imported {counted(form.total.get('imported', 0), 'post')}.", *_said(form, _NOTES)]
    to = link("/posts" if may("create") else "/drafts", account=form.account)
    return done(" ".join(note), to)


@page("GET", "/import/<import_id>/undo", "import")
def confirm_undo(import_id: str) -> ResponseReturnValue:
    pages = [import_undoing.undo(import_id, Undo(dry_run=True), g.actor)]
    while cursor := pages[-1].cursor:
        pages.append(import_undoing.undo(import_id, Undo(dry_run=True, cursor=cursor), g.actor))
    posts = [post for each in pages for post in each.items]
    return render(
        "import_undo.html",
        found=import_history.get(import_id, g.actor),
        counts=Counter(post.result for post in posts),
        kept=[post for post in posts if post.result == "kept"][:ROWS_A_PAGE],
    )


@page("POST", "/import/<import_id>/undo", "import")
def undo_import(import_id: str) -> ResponseReturnValue:
    undone = import_undoing.undo(import_id, Undo(cursor=request.form.get("cursor")), g.actor)
    form = import_form.sent().adding(Counter(post.result for post in undone.items))
    if not undone.cursor:
        return done(" ".join(["The import is undone.", *_said(form, _UNDO_NOTES)]), "/import")
    found, count = import_history.get(import_id, g.actor), sum(form.total.values())
    return render(
        "import_progress.html",
        doing="Undoing",
        action=request.path,
        carried=form.fields("total") | {"cursor": undone.cursor, "back": request.path},
        words=f"{count} of {found.posts} posts of {found.name}",
        value=count,
        total=found.posts,
    )


def _said(form: ImportForm, notes: Mapping[str, tuple[str, str]]) -> list[str]:
    return [
        words.format(counted(form.total[name], noun))
        for name, (noun, words) in notes.items()
        if form.total.get(name)
    ]


def _file(form: ImportForm) -> FileImport:
    account = account_queries.get(form.account, g.actor)
    reading = form.reading(account.timezone or times.zone().key)
    return FileImport(
        form.import_id or ids.new(), account.id, form.name, form.data, reading, form.files
    )


def _preview(form: ImportForm, alert: str | None = None) -> Response:
    if len(form.data) > MAX_FILE_BYTES:
        advice = "Split it into smaller files."
        error = f"This file is larger than {MAX_FILE_BYTES // 10**6} MB. {advice}"
        return _chooser(replace(form, data=b""), 413, error)
    if not form.data:
        return _chooser(form, 422, "Choose a file that isn't empty.")
    # Each preview starts an import of its own, and every repeat of its form is that same one.
    form = replace(form, import_id=ids.new(), total={})
    file = _file(form)
    try:
        report, files = file_imports.preview_with_files(file, g.actor)
    except BadFile as error:
        return _bad_file(form, error)
    query = ImportQuery(account=file.account)
    return render(
        "import_preview.html",
        409 if alert else 200,
        form=replace(form, shown=file_imports.receipt(file, report)),
        alert=alert,
        report=report,
        missing=list(files.missing),
        read_in=file.reading.timezone,
        earlier=import_history.page(query, g.actor).items if report.matches else [],
        account=account_queries.get(file.account, g.actor),
        size=ROWS_A_PAGE,
        **_options(),
    )


def _bad_file(form: ImportForm, error: BadFile) -> Response:
    if isinstance(error, UnsureEncoding):
        return _chooser(replace(form, encoding=error.likely), 422, line_as_read=error.line)
    words = f"{error} {_HOW_TO_SET[error.setting]}" if error.setting else str(error)
    headings = error.headings if isinstance(error, UnknownColumns) else []
    words = f"Row {error.row}: {words}" if error.row else words
    return _chooser(form, 422, words, headings=headings)


def _chooser(
    form: ImportForm, status: int = 200, error: str | None = None, **context: Any
) -> Response:
    accounts = account_queries.connected(g.actor)
    return render(
        "import.html",
        status,
        form=form,
        error=error,
        accounts=accounts,
        usernames={account.id: account.username for account in accounts},
        recent=import_history.page(ImportQuery(limit=20), g.actor).items,
        max_bytes=MAX_FILE_BYTES,
        **_options(),
        **context,
    )


def _options() -> dict[str, Any]:
    return {
        "zones": zone_names(),
        "roles": import_form.ROLES,
        "encodings": import_form.ENCODINGS,
        "endings": [ending for each in limits.FORMATS for ending in each.named],
    }
