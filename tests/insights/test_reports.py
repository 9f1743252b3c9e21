import csv
import io
import json
from datetime import timedelta

import pytest

from duepost.insights import reporting
from duepost.sheets import escaping
from tests.accounts.steps import DAY, HOUR, keep
from tests.client.wiring import client_of
from tests.console.visitor import Visitor
from tests.insights.steps import of_post, outside, plant_best_hour, published, refresh, report
from tests.world import images

HOSTILE = '=HYPERLINK("x") <script>alert(1)</script> \x1b[31m'


def set_zone(world, zone, *slots):
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json={"timezone": zone, "slots": slots}))


def test_delivery_counts_what_was_on_time_rescued_or_failed(world):
    published(world, "Plain")
    world.fail("publish", "code_10", goes_live=True)
    published(world, "In doubt")
    world.fail("create", "code_2", times=None, matching="Retried")
    world.add("Retried")
    world.run(120)
    world.fake.clear_faults()
    world.run(700)
    world.go_down()
    world.add("Outage")
    world.run(300)
    world.fake.clear_faults()
    world.run(400)
    world.fail("create", "code_100", times=2)
    by_hand, _ = world.add("By hand"), world.add("Failed")
    world.run(300)
    world.ok(world.act(by_hand, "retry"))
    world.run(5)
    outside(world)
    found = refresh(world)
    assert {it["excerpt"]: (it["on_time"], it["rescued"]) for it in found["posts"]} == {
        "Plain": (True, False),
        "In doubt": (True, True),
        "Retried": (False, True),
        "Outage": (False, True),
        "By hand": (False, False),
        "From the app": (None, None),
    }
    assert found["delivery"] == {"published": 5, "on_time": 2, "rescued": 3, "failed": 1}


def test_a_post_counts_as_soon_as_it_is_published(world):
    keep(world)
    published(world)
    found = report(world)
    assert (found["delivery"]["on_time"], found["posts"][0]["views"]) == (1, None)


def test_a_month_is_the_accounts_own(world):
    set_zone(world, "Asia/Tokyo")
    outside(world, "March in Tokyo", days_ago=20 / 24)
    outside(world, "February", days_ago=22 / 24)
    assert [it["excerpt"] for it in refresh(world, month="2027-02")["posts"]] == ["February"]
    march = report(world, month="2027-03")
    assert (march["until"], [day["posts"] for day in march["days"]]) == ("2027-03-01", [1])


def test_kinds_and_labels_are_compared_at_one_day_and_follow_a_change_of_label(world):
    post_id, first = published(world, "One", {"views": 10}, labels=["Café"])
    published(world, "Two", {"views": 30}, labels=["cafe"], media=images(1))
    keep(world, after=DAY)
    first.insights["views"] = 9000
    published(world, "Too young", {"views": 1}, labels=["Café"])
    found = refresh(world)
    assert [(it["name"], it["median_views"]) for it in found["kinds"]] == [
        ("image", 30),
        ("text", 10),
    ]
    assert [(it["posts"], it["compared"], it["median_views"]) for it in found["labels"]] == [
        (3, 2, 20)
    ]
    assert found["best_posts"][0]["excerpt"] == "One"
    world.skip(5 * DAY)
    world.ok(world.edit(post_id, labels=["Rye"]))
    keep(world, after=DAY)
    assert {it["name"] for it in report(world)["labels"]} == {"Café", "Rye"}


def test_a_reports_table_calls_do_not_grow_with_the_history(world):
    def table_calls():
        keep(world, after=HOUR)
        with world.aws_calls() as made:
            report(world)
        return made

    cafe = world.connect("cafe")
    outside(world)
    few = table_calls()
    for number in range(300):
        outside(world, days_ago=number * 2, account=cafe)
    refresh(world, "cafe")
    keep(world, after=HOUR)
    with world.aws_calls() as many:
        assert report(world, "cafe")["totals"]["posts"] == 45
    assert many == few and "Scan" not in many


def test_the_client_follows_a_long_report_to_its_end(world, monkeypatch):
    monkeypatch.setitem(reporting.report.__kwdefaults__, "most", 2)
    made = [outside(world, days_ago=1).id for _ in range(5)]
    assert len(report(world)["posts"]) == 2
    found = client_of(world).insights.report("bakery", days=7)
    assert [it.threads_id for it in found.posts] == made[::-1] and found.cursor is None


@pytest.mark.parametrize(
    ("query", "field", "words"),
    [
        ("month=March", "month", "as in 2027-03"),
        ("month=2027-13", "month", "not in the calendar"),
        ("month=2027-04", "month", "in the future"),
        ("month=0001-01", "month", "Threads began"),
        ("month=2027-02&days=3", "month", "only one"),
        ("days=0", "days", "from 1 to 186"),
        ("since=2026-01-01", "since", "at most 186"),
        ("since=2027-02-10&until=2027-02-01", "until", "before the first"),
        ("since=9999-12-31", "since", "in the future"),
        ("cursor=x", "cursor", "not a cursor"),
    ],
)
def test_a_bad_period_is_refused_with_its_cause(world, query, field, words):
    reply = world.api.get(f"/v1/accounts/bakery/insights?{query}")
    [error] = reply.json()["errors"]
    assert (reply.status_code, error["field"]) == (422, field) and words in error["message"]


def test_a_key_for_another_account_sees_nothing_and_a_viewer_cannot_refresh(world):
    post_id, _ = published(world)
    other, path = world.client("admin", world.connect("cafe")), "/v1/accounts/bakery/insights"
    refresh(world)
    by_id = f"/v1/accounts/{world.bakery.id}/insights"
    replies = [other.get(it) for it in (path, by_id, f"/v1/posts/{post_id}/insights")]
    assert {it.status_code for it in (*replies, other.post(f"{path}/refresh"))} == {404}
    assert world.client("viewer").post(f"{path}/refresh").status_code == 403


def test_a_post_that_is_not_live_has_no_figures(world):
    found = of_post(world, world.add(due_in=DAY))
    assert (found["threads_id"], found["views"], found["readings"]) == (None, None, [])


def test_the_report_command_writes_last_month_as_a_page_that_needs_nothing_else(
    world, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    published(world, HOSTILE[:-6], {"views": 1234}, labels=["<b>x</b>"])
    keep(world, after=32 * DAY)
    done = cli("report", "bakery")
    page = (tmp_path / "bakery-2027-03-01-to-2027-03-31.html").read_text()
    assert "1 of 1 published post went out on time. duepost had to rescue none." in done.stderr
    assert "March 2027" in page and "1,234" in page and "went out on time" in page
    assert "&lt;script&gt;" in page and "&lt;b&gt;x" in page
    assert not any(it in page for it in ("<script", "<link", "src=", "url(", "@import", 'href="/'))
    again = cli("report", "bakery")
    assert again.exit_code == 2 and "--force" in again.stderr
    assert "no folder gone" in cli("report", "bakery", "-o", "gone/a.html").stderr


def test_the_csv_keeps_text_as_text_and_an_unknown_figure_empty(world, cli, tmp_path):
    set_zone(world, "Asia/Tokyo")
    live = outside(world, HOSTILE, views=0, likes=None)
    assert cli("report", "bakery", "--days", "1", "-o", str(tmp_path / "a.csv")).exit_code == 0
    [row] = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig")))
    assert row["text"].startswith("'") and escaping.unescape(row["text"]) == HOSTILE
    assert (row["views"], row["likes"], row["threads_id"]) == ("0", "", f"'{live.id}")
    assert (row["link"], row["published_at"]) == (live.permalink, "2027-03-01 21:00:00")


def test_the_commands_show_figures_and_turn_best_times_into_slots(world, cli):
    set_zone(world, "UTC", "mon 08:00")
    plant_best_hour(world)
    outside(world, HOSTILE, views=10**6)
    post_id, _ = published(world, figures={"views": 4321})
    shown = cli("insights", "refresh", "bakery").stdout
    assert "Every day at 18:00 (UTC)" in shown and "1,000,000" in shown and "\x1b" not in shown
    assert "4,321" in cli("insights", "post", post_id).stdout
    assert json.loads(cli("insights", "show", "bakery", "--json").stdout)["totals"]["posts"] == 62
    assert "from 20 posts" in cli("insights", "best-times", "bakery", "--add-slots").stdout
    slots = world.ok(world.api.get("/v1/accounts/bakery/slots"))["slots"]
    assert slots[:3] == ["mon 08:00", "mon 18:00", "tue 18:00"] and len(slots) == 8
    world.go_down()
    assert cli("insights", "refresh", "bakery").exit_code == 1


def test_the_console_shows_charts_with_tables_and_adds_slots(world):
    set_zone(world, "UTC", "mon 08:00")
    plant_best_hour(world)
    post_id, live = published(world, "<i>Rye</i>", {"views": 77})
    refresh(world)
    admin = Visitor(world).sign_in()
    page = admin.open("/insights")
    assert "Every day at 18:00" in page.text and "<i>Rye</i>" in page.text
    assert len(page.find("caption")) == page.html.count('class="plot') == 4
    assert not any("style" in at for _, at in page.tags) and not page.find("style")
    live.insights["views"] = 78
    page = admin.press(admin.press(page, "Refresh"), "Add to slots")
    assert len(world.ok(world.api.get("/v1/accounts/bakery/slots"))["slots"]) == 8
    assert "Add to slots" not in admin.open("/insights").buttons
    assert "Views78" in admin.open(f"/posts/{post_id}").text
    file = admin.http.get("/accounts/bakery/report?format=csv&days=7")
    since = world.now.date() - timedelta(6)
    assert f"filename=bakery-{since}" in file.headers["Content-Disposition"] and ",78," in file.text
    assert not Visitor(world).sign_in("viewer").open("/insights").buttons


def test_the_report_command_finds_the_last_month_of_a_removed_account(world, cli):
    outside(world, "February", days_ago=5)
    refresh(world)
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(120)
    assert "February" in cli("report", "bakery", "--csv", "-o", "-").stdout
