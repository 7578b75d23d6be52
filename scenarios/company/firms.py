"""The four invented companies. They keep the same handbook, with different values in it."""

from dataclasses import dataclass

from workfloor.policies.itsm.values import ItsmValues


@dataclass(frozen=True)
class Firm:
    key: str
    name: str
    domain: str
    seed: int
    now: str
    sites: tuple[str, ...]
    """Names from `places.toml`, the head office first."""
    itsm: ItsmValues


_FIRMS = (
    Firm(
        key="alderwick",
        name="Alderwick Instruments",
        domain="alderwick.example",
        seed=1107,
        now="2026-03-11T10:40:00Z",
        sites=("Leeds", "Boston", "Munich", "Singapore"),
        itsm=ItsmValues(
            sla_hours={
                "gold": {"critical": 2, "high": 6, "moderate": 12, "low": 24, "planning": 60},
                "standard": {"critical": 4, "high": 10, "moderate": 24, "low": 40, "planning": 80},
            },
            pausing_reasons=("awaiting_caller", "awaiting_vendor"),
            vip_urgency="high",
            alert_priority="high",
            alert_contact="on_call",
            chasers=3,
            close_after_days=5,
            reopen_days=7,
            problem_threshold=3,
            problem_window_days=30,
            lead_days=5,
            board_risk="high",
            manager_limit_cents=25_000,
            head_limit_cents=200_000,
            laptop_limit=1,
            idle_seat_days=90,
            agents_close_incidents=True,
            agents_declare_major=False,
            agents_publish_articles=False,
        ),
    ),
    Firm(
        key="brinecastle",
        name="Brinecastle Freight",
        domain="brinecastle.example",
        seed=2219,
        now="2026-06-09T12:15:00Z",
        sites=("Rotterdam", "Dublin", "Chicago", "Singapore", "Sydney"),
        itsm=ItsmValues(
            sla_hours={
                "gold": {"critical": 1, "high": 4, "moderate": 8, "low": 20, "planning": 48},
                "standard": {"critical": 3, "high": 8, "moderate": 16, "low": 32, "planning": 72},
            },
            pausing_reasons=("awaiting_caller",),
            vip_urgency="medium",
            alert_priority="critical",
            alert_contact="group_manager",
            chasers=2,
            close_after_days=3,
            reopen_days=5,
            problem_threshold=4,
            problem_window_days=21,
            lead_days=3,
            board_risk="medium",
            manager_limit_cents=20_000,
            head_limit_cents=100_000,
            laptop_limit=2,
            idle_seat_days=60,
            agents_close_incidents=False,
            agents_declare_major=True,
            agents_publish_articles=False,
        ),
    ),
    Firm(
        key="corvellan",
        name="Corvellan Mutual",
        domain="corvellan.example",
        seed=3331,
        now="2026-09-17T13:50:00Z",
        sites=("Toronto", "Denver", "Dublin", "Pune"),
        itsm=ItsmValues(
            sla_hours={
                "gold": {"critical": 3, "high": 8, "moderate": 16, "low": 32, "planning": 64},
                "standard": {"critical": 6, "high": 12, "moderate": 27, "low": 45, "planning": 90},
            },
            pausing_reasons=("awaiting_caller", "awaiting_change", "awaiting_vendor"),
            vip_urgency="high",
            alert_priority="high",
            alert_contact="service_owner",
            chasers=2,
            close_after_days=7,
            reopen_days=10,
            problem_threshold=5,
            problem_window_days=45,
            lead_days=7,
            board_risk="medium",
            manager_limit_cents=50_000,
            head_limit_cents=250_000,
            laptop_limit=1,
            idle_seat_days=120,
            agents_close_incidents=True,
            agents_declare_major=False,
            agents_publish_articles=True,
        ),
    ),
    Firm(
        key="dunmarrow",
        name="Dunmarrow Foods",
        domain="dunmarrow.example",
        seed=4447,
        now="2026-10-21T11:25:00Z",
        sites=("Lyon", "Leeds", "Chicago", "Pune", "Sydney"),
        itsm=ItsmValues(
            sla_hours={
                "gold": {"critical": 4, "high": 7, "moderate": 14, "low": 28, "planning": 56},
                "standard": {"critical": 5, "high": 9, "moderate": 18, "low": 36, "planning": 100},
            },
            pausing_reasons=("awaiting_caller", "awaiting_problem"),
            vip_urgency="medium",
            alert_priority="critical",
            alert_contact="on_call",
            chasers=3,
            close_after_days=2,
            reopen_days=4,
            problem_threshold=3,
            problem_window_days=14,
            lead_days=2,
            board_risk="high",
            manager_limit_cents=30_000,
            head_limit_cents=90_000,
            laptop_limit=2,
            idle_seat_days=45,
            agents_close_incidents=False,
            agents_declare_major=True,
            agents_publish_articles=True,
        ),
    ),
)

FIRMS: dict[str, Firm] = {firm.key: firm for firm in _FIRMS}
