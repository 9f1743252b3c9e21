"""The state of the deployment."""

from duepost.health import doctor, rehearsing, status
from duepost.model.actor import Actor
from duepost.schemas.health import RehearsalReport, Report, Status
from duepost.web.api.routing import route


@route("GET", "/v1/status", "read")
def get_status(actor: Actor) -> Status:
    """Show the deployment's health at a glance."""
    return status.read(actor)


@route("GET", "/v1/doctor", "diagnose")
def get_doctor(actor: Actor) -> Report:
    """Check the stack and each account, and say how to fix what is wrong."""
    return doctor.examine(actor)


@route("POST", "/v1/accounts/{account}/rehearsal", "diagnose", status=202)
def start_rehearsal(account: str, actor: Actor) -> RehearsalReport:
    """Have the publisher make containers of each kind, and publish none.

    If the account's rehearsal is already running, this gives that one.
    """
    return rehearsing.start(account, actor)


@route("GET", "/v1/accounts/{account}/rehearsal", "diagnose")
def get_rehearsal(account: str, actor: Actor) -> RehearsalReport:
    """Show the account's latest rehearsal. Poll it while its state is `running`."""
    return rehearsing.latest(account, actor)
