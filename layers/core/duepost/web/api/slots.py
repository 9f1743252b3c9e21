"""/v1/accounts/{account}/slots"""

from duepost.model.actor import Actor
from duepost.scheduling.slots import allocation
from duepost.schemas.accounts import NewSchedule, Schedule
from duepost.web.api.routing import route


@route("GET", "/v1/accounts/{account}/slots", "read")
def get_slots(account: str, actor: Actor) -> Schedule:
    """Show an account's time zone, its weekly slots and the next free ones."""
    return allocation.schedule(account, actor)


@route("PATCH", "/v1/accounts/{account}/slots", "set_slots")
def set_slots(account: str, body: NewSchedule, actor: Actor) -> Schedule:
    """Set an account's time zone, or replace its weekly slots.

    A field that is left out stays. Posts keep the times that they have.
    """
    return allocation.set_schedule(account, body.timezone, body.slots, actor)
