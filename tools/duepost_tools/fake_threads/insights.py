"""The figures of posts and of accounts, in the shapes and with the limits that Threads has."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from .errors import GraphError, Refusal, invalid
from .publishing import own_post
from .wire import Json, Request
from .world import DAY, Token, World

_POST_METRICS = ("views", "likes", "replies", "reposts", "quotes", "shares", "clicks")
_USER_METRICS = (*_POST_METRICS[:5], "clicks", "followers_count", "follower_demographics")
_BREAKDOWNS = {"country": "GB", "city": "London, England", "age": "25-34", "gender": "U"}
_PACIFIC = ZoneInfo("America/Los_Angeles")
_EARLIEST = 1712991600


def _metrics(request: Request, known: tuple[str, ...]) -> list[str]:
    names = request.required("metric").split(",")
    if not set(names).issubset(known):
        raise invalid(f"Param metric must be among {known}")
    return names


def of_post(world: World, request: Request, token: Token) -> Json:
    request.allow("metric")
    post, names = own_post(world, request, token), _metrics(request, _POST_METRICS)
    if "clicks" in names:
        raise Refusal("code_1")

    def shaped(figure: int | None) -> Json:
        if figure is None:
            return {"values": [{}]}
        value = {"value": figure}
        return {"total_value": value} if world.profile.post_total_value else {"values": [value]}

    figures = [
        {
            "name": name,
            "period": "lifetime",
            **shaped(post.insights.get(name, 0)),
            "title": name.title(),
            "description": f"The number of {name} of this post.",
            "id": f"{post.id}/insights/{name}/lifetime",
        }
        for name in names
    ]
    return {"data": [] if "reposted_post" in post.params else figures}


def of_account(world: World, request: Request, token: Token) -> Json:
    request.allow("metric", "since", "until", "breakdown", "period")
    names, audience = _metrics(request, _USER_METRICS), world.audiences[token.account.id]
    if "since" in request.params and {"followers_count", "follower_demographics"} & {*names}:
        raise invalid("This metric takes no since or until")
    if "clicks" in names and len(names) > 1:
        raise invalid("Unsupported request")
    if "follower_demographics" in names:
        if request.params.get("breakdown") not in _BREAKDOWNS:
            raise Refusal(GraphError(100, 4279040, message="A breakdown is required"))
        if audience.followers < 100:
            return {}
    days = list(_days(world, request))

    def shaped(name: str) -> Json:
        if name == "views":
            views = audience.profile_views
            return {"values": [{"value": views.get(day, 0), "end_time": end} for day, end in days]}
        if name == "clicks":
            return {"link_total_values": []}
        if name == "follower_demographics":
            key = request.params["breakdown"]
            result = {"dimension_values": [_BREAKDOWNS[key]], "value": audience.followers}
            return {"total_value": {"breakdowns": [{"dimension_keys": [key], "results": [result]}]}}
        if name == "followers_count":
            return {"total_value": {"value": audience.followers}}
        # One sum for the whole range, although the period says "day".
        asked, own = {day for day, _ in days}, world.lists[token.account.id, "threads"]
        total = sum(it.insights.get(name) or 0 for it in own if _day_of(it.at) in asked)
        return {"total_value": {"value": total}}

    return {"data": [{"name": name, "period": "day", **shaped(name)} for name in names]}


def _day_of(moment: float) -> date:
    return datetime.fromtimestamp(moment, _PACIFIC).date()


def _days(world: World, request: Request) -> Iterator[tuple[date, str]]:
    """Each Pacific day whose closing midnight is in the range, both ends included."""
    since, until = world.now - DAY + 1, world.now + DAY
    if bounds := [request.params[name] for name in ("since", "until") if name in request.params]:
        if len(bounds) != 2 or not all(map(str.isdecimal, bounds)):
            raise invalid("Params since and until go together, in Unix seconds")
        since, until = map(int, bounds)
        if not max(_EARLIEST, world.now - 730 * DAY + 1) <= since <= until:
            raise invalid("Param since must be within two years, and not after until")
    day = _day_of(since) - timedelta(1)
    while day <= _day_of(world.now):
        end = datetime.combine(day + timedelta(1), time(), _PACIFIC)
        if since <= end.timestamp() <= until:
            yield day, end.astimezone(ZoneInfo("UTC")).strftime("%Y-%m-%dT%H:%M:%S+0000")
        day += timedelta(1)
