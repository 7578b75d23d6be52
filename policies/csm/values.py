"""The values in which one company's customer service differs from another's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from workfloor.policies.rules import listed
from workfloor.shared_state.csm.vocabulary import PRIORITIES, TIERS
from workfloor.shared_state.schema import Row

_COVER_ORDERS = {
    "tier": "the highest tier and, among equals, the nearest account's",
    "nearness": "the nearest account's (its own before its parent's) and, among equals, the highest tier",
}
_ALERTED = {
    "group_manager": "the manager of its group",
    "account_manager": "the account's account manager",
    "support_manager": "the account's support manager",
}


@dataclass(frozen=True)
class CsmValues:
    gold_response_minutes: Mapping[str, int]
    """By priority. Silver allows twice as long, and bronze three times."""
    gold_resolution_hours: Mapping[str, int]
    pausing_priorities: Sequence[str]
    """The priorities whose resolution SLAs pause."""
    cover_order: Literal["tier", "nearness"]
    key_priority: str
    alert_priority: str
    alert_contact: Literal["group_manager", "account_manager", "support_manager"]
    reminders: int
    close_after_days: int
    reopen_days: int
    escalate_reopens: int
    escalate_idle_days: int
    account_escalations: int
    major_accounts: int
    repairs_before_replacement: int
    new_asset_days: int
    free_service_tier: str
    visit_notice_days: int
    visits_per_day: int
    sla_credit_percent: int
    goodwill_cap_cents: int
    manager_limit_cents: int
    head_limit_cents: int
    renewal_uplift_percent: int
    agents_close_cases: bool
    agents_publish_articles: bool

    def preferred(self, usable: Sequence[Row]) -> list[Row]:
        """The usable entitlements that come equal first. Each has its `tier`, and its `steps` up from the account."""

        def rank(entitlement: Row) -> tuple[int, int]:
            tier, nearness = TIERS.index(entitlement["tier"]), -entitlement["steps"]
            return (tier, nearness) if self.cover_order == "tier" else (nearness, tier)

        return [each for each in usable if rank(each) == max(map(rank, usable))]

    def alerts(self, priority: str) -> bool:
        return PRIORITIES.index(priority) >= PRIORITIES.index(self.alert_priority)

    def serves_free(self, tier: str | None) -> bool:
        return tier is not None and TIERS.index(tier) >= TIERS.index(self.free_service_tier)

    def words(self) -> dict[str, str]:
        sums = {
            name.removesuffix("_cents"): f"${cents / 100:,.2f}"
            for name, cents in vars(self).items()
            if name.endswith("_cents")
        }
        return {
            **{name: str(value) for name, value in vars(self).items()},
            **sums,
            "cover_order": _COVER_ORDERS[self.cover_order],
            "alert_priority": listed([each for each in PRIORITIES if self.alerts(each)], "or"),
            "alert_contact": _ALERTED[self.alert_contact],
            "free_service_tier": listed([each for each in TIERS if self.serves_free(each)], "or"),
        }
