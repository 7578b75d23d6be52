"""The three shops. Each has a catalogue in the TOML file of its key."""

from dataclasses import dataclass

from workfloor.policies.retail.values import Values


@dataclass(frozen=True)
class Shop:
    key: str
    name: str
    now: str
    values: Values


SHOPS = {
    shop.key: shop
    for shop in (
        Shop(
            "fernhollow",
            "Fernhollow Outfitters",
            "2026-04-14T15:20:00Z",
            Values(
                refunds_to_gift_cards=True,
                final_sale=["Climbing Rope", "Water Filter", "Bike Helmet"],
                unserved={"AK": "Alaska", "HI": "Hawaii"},
                return_limit_cents=45_000,
                faults_go_to_humans=False,
            ),
        ),
        Shop(
            "copperwick",
            "Copperwick Home",
            "2026-09-09T10:05:00Z",
            Values(
                refunds_to_gift_cards=False,
                final_sale=["Bed Pillow", "Scented Candle", "Bathrobe"],
                unserved={"HI": "Hawaii", "PR": "Puerto Rico"},
                return_limit_cents=40_000,
                faults_go_to_humans=False,
            ),
        ),
        Shop(
            "voltmere",
            "Voltmere Electronics",
            "2026-11-19T13:45:00Z",
            Values(
                refunds_to_gift_cards=True,
                final_sale=["Memory Card", "Electric Toothbrush", "Ink Cartridge"],
                unserved={"AK": "Alaska", "PR": "Puerto Rico"},
                return_limit_cents=60_000,
                faults_go_to_humans=True,
            ),
        ),
    )
}
