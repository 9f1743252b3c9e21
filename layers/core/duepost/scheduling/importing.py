"""Stores one batch of an import: each row makes a post, updates one, or is told why not."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace

from duepost import clock, parallel
from duepost.access import policy
from duepost.decoding import decode
from duepost.errors import Conflict, DuepostError, Forbidden, Invalid
from duepost.media import retention, uploads
from duepost.model import imported, validation
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.requests import NewPost
from duepost.model.timing import PAST_TOLERANCE
from duepost.publishing import enqueue
from duepost.scheduling import creating, idempotency, import_history, import_matches, references
from duepost.scheduling.slots import allocation
from duepost.schemas.imports import (
    MAX_WEIGHT,
    Batch,
    BatchRow,
    Imported,
    Match,
    Outcome,
    Result,
    Sketch,
)
from duepost.sheets import planning
from duepost.store import posts
from duepost.telemetry import log


def account_for(name: str, actor: Actor) -> Account:
    account = creating.connected_account(name, actor)
    policy.require(actor, "import", account.id)
    return account


def run(batch: Batch, actor: Actor) -> Imported:
    """Each row stands alone, and a repeat of the batch makes no second post."""
    _require_in_bounds(batch.rows)
    work = _Work(batch, account_for(batch.account, actor), actor)
    with uploads.sharing_time():
        work.sort_rows()
    work.give_slots()
    work.finish()
    return Imported(
        [work.outcomes[row.row] for row in batch.rows], batch.import_id or work.import_id
    )


class _Work:
    """Each row is in `outcomes` once it is settled, and until then in `new` or `updates`."""

    def __init__(self, batch: Batch, account: Account, actor: Actor) -> None:
        self.batch, self.account, self.actor = batch, account, actor
        self.import_id = import_history.id_for(batch.import_id, account, actor)
        self.rows = {row.row: row for row in batch.rows}
        self.outcomes: dict[int, Outcome] = {}
        self.new: dict[int, Post] = {}
        self.slot_rows: set[int] = set()
        # A post as it is, and as it will be.
        self.updates: dict[int, tuple[Post, Post]] = {}

    def sort_rows(self) -> None:
        # This comes before validation: by now a row's time may have passed, or its media gone.
        known, withdrawn = import_matches.known_posts(self.batch.rows, self.account, self.actor)
        unsure: list[Sketch] = []
        for row in self.batch.rows:
            with self._refusing(row.row):
                if row.row in known:
                    self._compare(row, *known[row.row])
                elif row.update:
                    raise Invalid.at("update", "The account has no such waiting post.")
                else:
                    request = self._build(row, withdrawn.get(row.row))
                    if row.row in self.new and not row.as_new:
                        unsure.append(
                            Sketch.of(str(row.row), request.scheduled_at, request, request.replies)
                        )
        taken = {each.post.id for each in known.values()} | {it.id for it in self.new.values()}
        alike = import_matches.alike_posts(
            unsure, self.account, taken, self.import_id, self.batch.dry_run
        )
        for number, post in alike.items():
            del self.new[number]
            with self._refusing(number):
                self._compare(self.rows[number], post, by_key=False)

    def give_slots(self) -> None:
        wanting = [number for number in self.new if number in self.slot_rows]
        timed = [post for number, post in self.new.items() if number not in self.slot_rows]
        timed += [after for _, after in self.updates.values()]
        slotted = allocation.take(
            self.account,
            [self.new.pop(number) for number in wanting],
            dry_run=self.batch.dry_run,
            after=self.batch.slots_after,
            reserved=[*self.batch.reserved, *(post.scheduled_at for post in timed)],
        )
        self.new |= dict(zip(wanting, slotted, strict=False))
        for number in wanting[len(slotted) :]:
            self.outcomes[number] = _refused(number, allocation.none_free(self.account))

    def finish(self) -> None:
        ready = self.new | {number: after for number, (_, after) in self.updates.items()}
        warn = partial(creating.with_warnings, account=self.account)
        ready = dict(zip(ready, parallel.each(warn, list(ready.values())), strict=True))
        if self.batch.dry_run:
            for number, post in ready.items():
                result: Result = "ready" if number in self.new else "updated"
                self.outcomes[number] = _outcome(number, post, result)
        elif ready:
            post_ids = [post.id for post in ready.values()]
            import_history.record(self.import_id, self.batch, post_ids, self.account, self.actor)
            moves = parallel.each(lambda item: self._save(*item), list(ready.items()))
            allocation.note(self.account, filter(None, moves))
            log.info("imported", account=self.account.id, rows=len(ready), by=self.actor.label)

    def _build(self, row: BatchRow, withdrawn: Post | None) -> NewPost:
        request, now = decode({**row.post, "account": self.account.id}, NewPost), clock.now()
        policy.require(self.actor, "create", self.account.id, draft=request.draft)
        if request.scheduled_at and request.scheduled_at < now - PAST_TOLERANCE:
            if not withdrawn:
                raise Invalid.at("scheduled_at", planning.PAST)
            self.outcomes[row.row] = _outcome(row.row, withdrawn, "exists")
            return request
        checked = references.resolved(validation.checked(request, now), self.account.id, self.actor)
        post_id, digest = self._id_for(row), creating.digest_of(request)
        post = creating.new_post(post_id, digest, checked, self.account, self.actor)
        if withdrawn and withdrawn.id == post_id:
            post = imported.in_place_of(withdrawn, post, self.actor)
        retention.retain_for(post, dry_run=self.batch.dry_run)
        self.new[row.row] = imported.marked(post, self.import_id, "create")
        if request.next_slot:
            self.slot_rows.add(row.row)
        return checked

    def _compare(self, row: BatchRow, post: Post, by_key: bool) -> None:
        found = import_matches.difference(row, post, self.actor, by_key=by_key)
        changed = import_matches.changed_files(row, post) if by_key else ()
        if not found:
            self.outcomes[row.row] = replace(
                _outcome(row.row, post, "exists"), changed_files=changed
            )
            return
        values, match = found
        if not row.update:
            result: Result = "exists" if by_key or match.stale else "matches"
            self.outcomes[row.row] = replace(
                _outcome(row.row, post, result, match), changed_files=changed
            )
            return
        if any(post.id == before.id for before, _ in self.updates.values()):
            raise Conflict("Another row updates the same post.")
        after = import_matches.updated(post, values, row.update, self.actor, self.batch.dry_run)
        self.updates[row.row] = post, imported.marked(after, self.import_id, "update")

    def _save(self, number: int, post: Post) -> tuple[Post | None, Post] | None:
        """Gives the change that the account's slots have yet to hear of."""
        before = self.updates[number][0] if number in self.updates else None
        if before:
            row_id = self._id_for(self.rows[number])
            stored = import_history.save_update(self.import_id, row_id, before, post)
        else:
            stored = enqueue.save(post)
        if stored:
            self.outcomes[number] = _outcome(number, stored, "updated" if before else "created")
        elif before:
            self.outcomes[number] = _refused(number, import_matches.changed_meanwhile())
        else:
            self.outcomes[number] = _outcome(number, posts.repo.get(post.id), "exists")
        return (before, stored) if stored and number not in self.slot_rows else None

    def _id_for(self, row: BatchRow) -> str:
        return idempotency.post_ids(row.key, self.account.id, self.actor)[0]

    @contextmanager
    def _refusing(self, number: int) -> Iterator[None]:
        try:
            yield
        except (Invalid, Forbidden, Conflict) as error:
            self.outcomes[number] = _refused(number, error)
        except uploads.NotConverted as error:
            # Refusals come first, or files that are slow to refuse would use up every try.
            if not any(outcome.errors for outcome in self.outcomes.values()):
                raise
            self.outcomes[number] = _refused(number, error)


def _require_in_bounds(rows: tuple[BatchRow, ...]) -> None:
    if len({row.row for row in rows}) < len(rows) or len({row.key for row in rows}) < len(rows):
        raise Invalid.at("rows", "Give each row its own number and its own key.")
    if len(rows) > 1 and sum(row.weight for row in rows) > MAX_WEIGHT:
        raise Invalid.at("rows", f"Send at most {MAX_WEIGHT} rows and uploads in all.")


def _outcome(number: int, post: Post, result: Result, match: Match | None = None) -> Outcome:
    return Outcome(
        number, result, post.id, post.state, post.scheduled_at, post.warnings, match=match
    )


def _refused(number: int, error: DuepostError) -> Outcome:
    problems = error.problems if isinstance(error, Invalid) else [error]
    return Outcome(number, "refused", errors=tuple(map(str, problems)))
