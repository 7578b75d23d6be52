import pytest

import workfloor
from shops import Keeper
from workfloor.scenarios.store.scenario import Event, Opening
from workfloor.scenarios.store.world import images
from workfloor.scenarios.store.world.build import build_image
from workfloor.servers.store.market.suppliers import WALK_BOUNDS
from workfloor.shared_state import clock, storage
from workfloor.shared_state.store import tables as t


@pytest.fixture(scope="module", params=[7, 11, 13])
def opening(request):
    with workfloor.start(f"store/steady/{request.param}") as episode:
        yield episode


def test_the_world_has_its_stated_size(opening):
    state, status = opening.dispatcher.state, opening.call("store_status").data
    rows = {table: state.value(f"SELECT count(*) FROM {table.name}") for table in t.ALL}
    assert (status["listed_products"], rows[t.suppliers]) == (111, 40)
    about = {t.variants: 3400, t.skus: 5200, t.orders: 3300, t.customers: 2500}
    assert {table: rows[table] for table in about} == pytest.approx(about, rel=0.04)
    assert rows[t.returns] / rows[t.orders] == pytest.approx(0.147, abs=0.015)
    assert status["header"]["net_assets_cents"] == pytest.approx(3_000_000, rel=0.08)
    assert status["open_orders"]
    assert status["open_returns"]
    assert state.query("PRAGMA foreign_key_check") == []


def test_the_history_is_eighteen_months_with_seasons_and_hours_of_the_day(opening):
    def units(**arguments):
        return {row[0]: row[2] for row in opening.call("sales_report", {"days": 600, **arguments}).data["items"]}

    coats, swimwear = (units(group_by="month", category=name) for name in ("Coats", "Swimwear"))
    assert min(coats) in ("2024-09", "2024-10")
    assert coats["2025-12"] > 2 * coats["2025-06"]
    assert swimwear["2025-07"] > 2 * swimwear["2026-01"]
    hours = units(group_by="hour")
    assert len(hours) == 24
    assert hours["20"] > 4 * hours["03"]


def test_a_shop_built_again_is_the_same():
    moment = "2026-03-02T08:00:00Z"
    kept, built = storage.in_memory(images.shop_image(7, moment)), storage.in_memory(build_image(7, moment))
    assert storage.differences(kept, built) == []
    kept.connection.close()
    built.connection.close()


def test_only_so_many_shops_stay_on_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKFLOOR_HOME", str(tmp_path))
    monkeypatch.setattr(images, "KEPT_ON_DISK", 3)
    monkeypatch.setattr("workfloor.scenarios.store.world.build.build_image", lambda seed, opening: b"%d" % seed)
    for seed in range(5):
        assert images.shop_image(seed, "2026-03-02T08:00:00Z") == b"%d" % seed
    kept = [path.name[0] for path in (tmp_path / "worlds" / "store").iterdir()]
    assert len(kept) == 3
    assert "4" in kept


def sales_and_news(*events):
    """The units of shoes ordered in a week by a shop that is well stocked, and what it was told."""
    with Keeper(days=7, events=events, opening=Opening(stock_percent=500)) as shop:
        shop.play(13, Keeper.serve)
        (shoes,) = shop.rows("sales_report", group_by="category", category="Shoes", days=6)
        return shoes["units"], shop.do("announcements")["items"]


def test_a_shock_is_the_same_whether_it_is_announced_rumoured_or_silent_and_a_false_rumour_is_none():
    def rush(notice):
        warning = 0 if notice == "silent" else 1
        return sales_and_news(Event("demand", 2, 300, categories=("Shoes",), notice=notice, warning=warning))

    usual, quiet = sales_and_news()
    (announced, (alert,)), (rumoured, (rumour,)), (silent, unsaid), (never, (false,)) = map(
        rush, ("announced", "rumoured", "silent", "false_rumour")
    )
    assert announced == rumoured == silent > 2 * usual
    assert never == usual
    assert unsaid == quiet == []
    assert (alert["source"], alert["size"], alert["starts_at"]) == ("alert", 300, clock.shift(alert["at"], days=1))
    assert rumour == false
    assert not any(map(str.isdigit, rumour["text"]))
    assert rumour["size"] is rumour["starts_at"] is None


def test_cheaper_rivals_take_sales():
    assert sales_and_news(Event("rivals", 0, -40, categories=("Shoes",)))[0] < sales_and_news()[0] * 0.75


def test_shocks_to_suppliers_show_in_their_terms_while_they_last():
    events = [
        Event(kind, 1, size, lasts=1, countries=("India",))
        for kind, size in (("cost", 50), ("tariff", 20), ("delay", 5))
    ]
    with Keeper(events=events, window_hours=24) as shop:
        days = []
        for _ in range(3):
            days.append(next(row for row in shop.rows("supplier_profile") if row["country"] == "India"))
            shop.play(1)
    before, during, after = days
    assert (during["duty_percent"], during["lead_days"]) == (20, before["lead_days"] + 5)
    assert during["price_permille"] == pytest.approx(1.5 * before["price_permille"], rel=0.03)
    assert (after["duty_percent"], after["lead_days"]) == (0, before["lead_days"])
    assert WALK_BOUNDS[0] <= after["price_permille"] <= WALK_BOUNDS[1]
