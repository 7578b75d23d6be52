"""The values in which one company's service desk differs from another's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from workfloor.policies.rules import listed
from workfloor.shared_state.itsm.vocabulary import LEVELS, PRIORITIES, at_least

_CONTACTS = {
    "on_call": "the person now on call for its group",
    "group_manager": "the manager of its group",
    "service_owner": "the owner of its service",
}


@dataclass(frozen=True)
class ItsmValues:
    sla_hours: Mapping[str, Mapping[str, int]]
    """Hours to resolve, by tier and then priority."""
    pausing_reasons: Sequence[str]
    vip_urgency: str
    alert_priority: str
    alert_contact: Literal["on_call", "group_manager", "service_owner"]
    chasers: int
    close_after_days: int
    reopen_days: int
    problem_threshold: int
    problem_window_days: int
    lead_days: int
    board_risk: str
    manager_limit_cents: int
    head_limit_cents: int
    laptop_limit: int
    idle_seat_days: int
    agents_close_incidents: bool
    agents_declare_major: bool
    agents_publish_articles: bool

    def words(self) -> dict[str, str]:
        targets = (
            f"{tier}: " + ", ".join(f"{priority} {hours[priority]}" for priority in reversed(PRIORITIES))
            for tier, hours in self.sla_hours.items()
        )
        return {name: str(value) for name, value in vars(self).items()} | {
            "sla_hours": "; ".join(targets),
            "pausing_reasons": listed(self.pausing_reasons, "or"),
            "alert_priority": listed(at_least(PRIORITIES, self.alert_priority), "or"),
            "alert_contact": _CONTACTS[self.alert_contact],
            "board_risk": listed(at_least(LEVELS, self.board_risk), "or"),
            "manager_limit": f"${self.manager_limit_cents / 100:,.2f}",
            "head_limit": f"${self.head_limit_cents / 100:,.2f}",
        }
