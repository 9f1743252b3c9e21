"""One request to a receiver, signed as https://www.standardwebhooks.com describes."""

import base64
import hmac
import logging
import secrets
from functools import partial
from typing import NamedTuple

import httpx

from duepost import aws, clock, parallel
from duepost.notices.webhooks import addresses, sealing
from duepost.store.webhooks import Webhook
from duepost.telemetry import log

TIMEOUT_SECONDS = 10
_SECRET_PREFIX = "whsec_"

# At INFO, httpx logs each whole URL.
logging.getLogger("httpx").setLevel(logging.WARNING)


class Outcome(NamedTuple):
    http_status: int | None
    # None if the receiver took it. It quotes neither the URL nor the reply, which could repeat it.
    error: str | None


_TIMED_OUT = Outcome(None, f"No answer within {TIMEOUT_SECONDS} seconds.")


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def transport() -> httpx.BaseTransport:
    """Tests replace this, to receive without a socket."""
    # With a limit, one receiver's hanging requests could take every connection.
    return httpx.HTTPTransport(limits=httpx.Limits(max_connections=None))


def client() -> httpx.Client:
    """It follows no redirect."""
    return httpx.Client(transport=transport(), timeout=TIMEOUT_SECONDS, trust_env=False)


def send(http: httpx.Client, webhook: Webhook, notice_id: str, body: str) -> Outcome:
    try:
        url, headers = sealing.unseal(webhook.id, webhook.sealed_url), {}
        if webhook.sealed_secret:
            headers = _signed(sealing.unseal(webhook.id, webhook.sealed_secret), notice_id, body)
    except aws.ERRORS:
        log.exception("webhook can't be decrypted", webhook=webhook.id)
        return Outcome(None, "The URL or the secret can't be decrypted. Check the stack's KMS key.")
    if objection := addresses.objection(url):
        return Outcome(None, objection)
    # httpx's timeout is for each read, so a reply that trickles in would outlast it.
    request = parallel.start(partial(_post, http, url, headers, body))
    parallel.wait([request], TIMEOUT_SECONDS)
    return request.result() if request.done() else _TIMED_OUT


def _signed(secret: str, notice_id: str, body: str) -> dict[str, str]:
    timestamp = str(int(clock.now().timestamp()))
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX) + "==")
    signature = hmac.digest(key, f"{notice_id}.{timestamp}.{body}".encode(), "sha256")
    return {
        "webhook-id": notice_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _post(http: httpx.Client, url: str, signature: dict[str, str], body: str) -> Outcome:
    # Built apart from the client, which would pass one receiver's cookies to another on its host.
    headers = {"Content-Type": "application/json", "User-Agent": "duepost", **signature}
    timeout = {"timeout": http.timeout.as_dict()}
    request = httpx.Request("POST", url, content=body, headers=headers, extensions=timeout)
    try:
        # Only the status counts, so a reply of any size is left unread.
        reply = http.send(request, stream=True)
        reply.close()
    except httpx.TimeoutException:
        return _TIMED_OUT
    except httpx.ConnectError:
        return Outcome(None, "No connection: check the host, the port and the certificate.")
    except (httpx.RequestError, httpx.InvalidURL) as error:
        return Outcome(None, f"The request failed ({type(error).__name__}).")
    status = reply.status_code
    if reply.is_success:
        return Outcome(status, None)
    more = " Redirects are not followed." if reply.is_redirect else ""
    return Outcome(status, f"The receiver answered {status}.{more}")
