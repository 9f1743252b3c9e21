"""Times as people type and read them."""

from contextlib import suppress
from datetime import UTC, datetime, tzinfo

import click

from duepost import wallclock
from duepost.timetext import standalone
from duepost.timetext.errors import BadTime
from duepost_tools.cli.output import warn

_EXAMPLES = 'Write it as "2027-03-14 09:00", "tomorrow 09:00", "friday 9am" or 2h.'


def zone(name: str | None) -> tzinfo:
    if not name:
        from tzlocal import get_localzone

        try:
            return get_localzone()
        except (LookupError, ValueError, OSError):
            message = "This computer's time zone can't be read. Check TZ, or give --timezone."
            raise click.UsageError(message) from None
    try:
        return wallclock.zone(name)
    except wallclock.UnknownZone as error:
        raise click.BadParameter(str(error), param_hint="--timezone") from None


def own_zone_name() -> str | None:
    """This computer's zone, if it has an IANA name."""
    with suppress(click.UsageError, wallclock.UnknownZone):
        return str(wallclock.zone(str(zone(None))))
    return None


def _check_zone(_context: object, _option: object, name: str | None) -> str | None:
    """Checked up front, so that a misspelt zone can't fail a command after it has acted."""
    return name and str(zone(name))


timezone_option = click.option(
    "--timezone",
    metavar="ZONE",
    callback=_check_zone,
    help="Such as Europe/Paris. By default, this computer's.",
)


def parse(text: str, zone_name: str | None, option: str, *, backwards: bool = False) -> datetime:
    """A duration such as 2h counts from now, into the past if `backwards`."""
    try:
        moment, warning = standalone.parse(
            text,
            datetime.now(UTC),
            lambda: zone(zone_name),
            needs_time=option == "--at",
            backwards=backwards,
        )
    except BadTime as error:
        # The grammar's own example would hide that relative times work here.
        message = _EXAMPLES if error.reason in ("unreadable", "no_date") else str(error)
        raise click.BadParameter(message, param_hint=option) from None
    if warning:
        warn(warning)
    return moment


def local(moment: datetime, zone_name: str | None = None, *, seconds: bool = False) -> str:
    form = "%a %Y-%m-%d %H:%M:%S %Z" if seconds else "%a %Y-%m-%d %H:%M %Z"
    return _in_zone(moment, zone_name).strftime(form)


def same_clocks(moment: datetime, one_zone: str | None, other_zone: str) -> bool:
    return _in_zone(moment, one_zone).utcoffset() == _in_zone(moment, other_zone).utcoffset()


def _in_zone(moment: datetime, zone_name: str | None) -> datetime:
    return moment.astimezone(zone(zone_name) if zone_name else None)
