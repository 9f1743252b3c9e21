"""Serves the whole stack on 127.0.0.1 in real time, with every handler on a thread."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

from duepost.access import keys
from duepost_tools.local.aws.sandbox import answer_http, client_environment, sandbox
from duepost_tools.local.events import Headers, HttpReply, gateway_error
from duepost_tools.local.functions import Invocation
from duepost_tools.local.http_server import HttpServer
from duepost_tools.local.pollers import Poller
from duepost_tools.local.stack import PAYLOAD_LIMIT, Stack, provision
from duepost_tools.local.telemetry import telemetry
from duepost_tools.local.template import Template
from duepost_tools.local.triggers import Schedule

# Notices go to the terminal, without delay.
_LOCAL_DEFAULTS = {"DigestSeconds": 0, "NotifyEmail": "terminal@localhost"}
_LARGEST_UPLOAD = 2**31


class LocalStack:
    """A context manager. It takes over the process's environment, so only one runs at a time.

    Port 0 picks a free one. `on_invocation` sees every finished call of a handler.
    """

    url: str
    api_key: str
    # Where other processes find the same table, queue, key and bucket.
    aws_url: str
    stack: Stack

    def __init__(
        self,
        port: int = 0,
        api_key: str | None = None,
        threads_url: str | None = None,
        parameters: Mapping[str, object] | None = None,
        *,
        quiet: bool = False,
        on_invocation: Callable[[Invocation], None] | None = None,
        template_path: Path | None = None,
    ) -> None:
        given = {"ThreadsUrl": threads_url} if threads_url else {}
        values = {**_LOCAL_DEFAULTS, **(parameters or {}), **given}
        self.template = Template.load(values, template_path)
        self._port = port
        self._secret = api_key
        self._quiet = quiet
        self._on_invocation = on_invocation
        self._pollers: list[Poller] = []
        self._stopping = threading.Event()
        self._busy = 0
        self._busy_changed = threading.Condition()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            api = cleanup.enter_context(HttpServer(self._port, self._answer_api, PAYLOAD_LIMIT))
            aws = cleanup.enter_context(HttpServer(0, answer_http, _LARGEST_UPLOAD))
            self.url, self.aws_url = api.url, aws.url
            cleanup.enter_context(sandbox(aws.url))
            cleanup.enter_context(patch.dict(os.environ, DUEPOST_LOCAL_WEBHOOKS="true"))
            self.stack = cleanup.enter_context(provision(self.template, api.url).activated())
            cleanup.enter_context(telemetry(self.stack, quiet=self._quiet))
            if self._on_invocation:
                self.stack.observers.append(self._on_invocation)
            for function in self.stack.functions.values():
                function.load()
            # Or a full collection would walk all of moto, and stop every handler meanwhile.
            gc.freeze()
            cleanup.callback(gc.unfreeze)
            _, self.api_key = keys.create(name="local", role="admin", secret=self._secret)
            for server in aws, api:
                cleanup.enter_context(server.serving())
            self._cleanup = cleanup.pop_all()
        self._pollers = [Poller(source, self._spawn) for source in self.stack.sources]
        for poller in self._pollers:
            _start_thread(poller.run)
        for schedule in self.stack.schedules:
            _start_thread(partial(self._tick, schedule))
        return self

    def __exit__(self, *_: object) -> None:
        # A handler that outlived the sandbox would have the user's own AWS settings.
        self.stop()
        self._cleanup.close()

    @property
    def aws_environment(self) -> dict[str, str]:
        """The variables with which another process's AWS clients find this stack, by its name."""
        return client_environment(self.aws_url)

    def fire(self, function: str) -> Any:
        """Runs a function's schedule now, and waits for it."""
        with self._working():
            return self.stack.fire(function)

    def stop(self, timeout: float | None = None) -> bool:
        """Starts no more handlers, and says whether the running ones ended in time."""
        self._stopping.set()
        for poller in self._pollers:
            poller.stop()
        with self._busy_changed:
            return self._busy_changed.wait_for(lambda: not self._busy, timeout)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._busy_changed:
            if self._stopping.is_set():
                raise _Stopped("The local stack has stopped.")
            self._busy += 1
        try:
            yield
        finally:
            with self._busy_changed:
                self._busy -= 1
                self._busy_changed.notify_all()

    def _spawn(self, work: Callable[[], object]) -> None:
        def run() -> None:
            # Telemetry has shown a handler's error already.
            with suppress(Exception), self._working():
                work()

        _start_thread(run)

    def _tick(self, schedule: Schedule) -> None:
        started = time.monotonic()
        while True:
            self._spawn(partial(schedule.function.invoke, schedule.event()))
            elapsed = (time.monotonic() - started) % schedule.interval
            if self._stopping.wait(schedule.interval - elapsed):
                return

    def _answer_api(self, method: str, target: str, headers: Headers, body: bytes) -> HttpReply:
        try:
            with self._working():
                return self.stack.request(method, target, headers, body)
        except _Stopped:
            return gateway_error(503, "Service Unavailable")
        except Exception:
            return gateway_error(500, "Internal Server Error")


class _Stopped(RuntimeError):
    pass


def _start_thread(target: Callable[[], object]) -> None:
    threading.Thread(target=target, daemon=True).start()
