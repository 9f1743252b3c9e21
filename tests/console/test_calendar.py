import pytest
from msgspec.structs import replace

from duepost import ids
from duepost.health import drafts
from duepost.model.record import MAX_PAGE
from duepost.store import posts
from duepost.web.console.pages import calendar
from tests.console.visitor import Visitor


def set_slots(world, *rules):
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json={"timezone": "UTC", "slots": rules}))


def free_slots(page):
    return [slot["data-slot"] for slot in page.find("li", **{"class": "slot"})]


def clone(world, post_id, count):
    original = replace(world.stored(post_id), version=0)
    return [posts.repo.put(replace(original, id=ids.new())).id for _ in range(count)]


def test_a_post_falls_on_the_viewers_day(world):
    world.add("Late", scheduled_at="2027-03-08T02:00:00Z")
    west = Visitor(world).sign_in("viewer", "America/New_York")
    assert "21:00, Scheduled: Late" in west.open("/calendar").text
    assert "Late" not in Visitor(world).sign_in("viewer").open("/calendar").text


@pytest.mark.parametrize(
    ("date", "days"), [("2027-02-10", 28), ("2027-03-31", 35), ("2027-05-01", 42)]
)
def test_a_month_is_shown_in_whole_weeks(admin, date, days):
    assert len(admin.open(f"/calendar?view=month&date={date}").find("h3")) == days


@pytest.mark.parametrize("query", ["date=soon", "date=9999-12-31", "view=year", "cursor=!"])
def test_a_bad_address_gets_a_page_that_says_so(admin, query):
    assert admin.open(f"/calendar?{query}").status == 422


@pytest.mark.parametrize("view", ["week", "month", "agenda"])
def test_only_future_untaken_slots_are_free(world, admin, view):
    set_slots(world, "mon-thu 09:00")
    world.add(scheduled_at="2027-03-02T09:00:00Z")
    world.ok(world.act(world.add(scheduled_at="2027-03-03T09:00:00Z"), "cancel"))
    page = admin.open(f"/calendar?view={view}")
    assert free_slots(page)[:2] == ["2027-03-03T09:00", "2027-03-04T09:00"]


def test_the_calendar_can_be_narrowed_to_an_account(world, admin):
    world.connect("cafe")
    set_slots(world, "tue 09:00")
    world.add("Bread", due_in=900)
    world.add("Coffee", due_in=900, account="cafe")
    page = admin.open("/calendar?account=cafe")
    assert "Coffee" in page.text and "Bread" not in page.text and not free_slots(page)


def test_rescheduling_returns_to_the_same_view(world, admin):
    post_id = world.add(due_in=900)
    page = admin.press(admin.open("/calendar?view=month"), "Reschedule", {"at": "2027-03-20T08:15"})
    assert page.response.url.query == b"view=month"
    assert world.get(post_id)["scheduled_at"] == "2027-03-20T08:15:00Z"
    page = admin.press(page, "Reschedule", {"at": "2027-02-20T08:15"})
    assert "This time has passed" in page.text and page.find("div", role="alert")
    assert world.get(post_id)["scheduled_at"] == "2027-03-20T08:15:00Z"


def test_a_crowded_period_pages_on_and_calls_no_taken_slot_free(world, admin, monkeypatch):
    monkeypatch.setitem(calendar.MOST_POSTS, "agenda", 5)
    monkeypatch.setitem(calendar.MOST_POSTS, "month", 5)
    set_slots(world, "fri 09:00", "sat 09:00")
    made = [world.add(due_in=86400), world.add(scheduled_at="2027-03-05T09:00:00Z")]
    made += clone(world, made[0], 5)
    first = admin.open("/calendar?view=agenda")
    second = admin.open(first.next_page)
    assert "more posts than one page" in first.text and not free_slots(first)
    assert free_slots(second)[0] == "2027-03-06T09:00"
    assert all(each in first.html + second.html for each in made)
    month = admin.open("/calendar?view=month")
    assert "5 March, not counted" in month.text and "1 March, 0 posts" in month.text


def test_a_month_shows_a_thousand_posts_with_their_accounts_and_right_counts(world, admin):
    world.connect("cafe")
    world.ok(world.act(cancelled := world.add("Gone", due_in=900), "cancel"))
    clone(world, cancelled, MAX_PAGE)
    made = []
    for day in range(2, 27):
        at, account = f"2027-03-{day:02}T09:00:00Z", ("bakery", "cafe")[day % 2]
        made += [first := world.add(scheduled_at=at, account=account, draft=day % 5 == 0)]
        made += clone(world, first, 39)
    with world.aws_calls() as calls:
        page = admin.open("/calendar?view=month")
    assert {f"/posts/{each}" for each in made} <= {link["href"] for link in page.find("a")}
    assert len(page.find("a", title="Scheduled, @cafe")) == 360
    assert len(page.find("span", **{"class": "entry-account"})) == 1000
    assert page.text.count("March, 40 posts") == 25 and "Gone" not in page.text
    assert not page.next_page and len(calls) <= 32 and len(page.html) < 1_000_000


def test_a_pages_table_calls_do_not_grow_with_the_posts_stored(
    world, admin, failed_post, monkeypatch
):
    monkeypatch.setattr(drafts, "MAX_READ", MAX_PAGE)  # Attention's limit, brought within reach.
    set_slots(world, "daily 09:00")
    made = [failed_post(), world.add(due_in=300), world.add(draft=True), world.add(due_in=90000)]
    paths = ["/", "/posts", "/drafts", "/compose", "/import", "/accounts", "/accounts/bakery"]
    # A calendar reads the posts of its own period, and no others.
    paths += [f"/calendar?view={view}&date=2027-05-10" for view in ("week", "month", "agenda")]
    paths += [f"/posts/{made[0]}", f"/posts/{made[0]}/edit"]

    def calls(path):
        with world.aws_calls() as names:
            assert admin.open(path).status == 200
        return [name for name in names if name != "Decrypt"]

    few = list(map(calls, paths))
    for post_id in made:
        clone(world, post_id, MAX_PAGE + 10)
    for path, before in zip(paths, few, strict=True):
        assert 0 < len(after := calls(path)) <= len(before) and "Scan" not in after, path


def test_a_failed_post_holds_no_slot_on_the_calendar_or_for_the_next_post(world, admin):
    slots = {"timezone": "UTC", "slots": ["tue 09:00"]}
    [slot, *_] = world.ok(world.api.patch("/v1/accounts/bakery/slots", json=slots))["next_free"]
    world.fail("create", "code_100")
    post_id = world.add()
    world.run(5)
    world.ok(world.edit(post_id, scheduled_at=slot))
    assert admin.open("/calendar").find("li", **{"data-slot": slot[:16]})
    assert world.get(world.add(next_slot=True))["scheduled_at"] == slot
    assert not admin.open("/calendar").find("li", **{"data-slot": slot[:16]})
