"""The values in which one company's HR handbook differs from another's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HrValues:
    annual_days: int
    carry_over_days: int
    borrow_days: int
    leave_notice_days: int
    long_leave_days: int
    team_off_limit: int
    """How many of one line manager's reports may be on approved leave at once."""
    self_certified_days: int
    probation_days: int
    notice_days: int
    probation_notice_days: int
    pays_out_leave: bool
    raise_percent: int
    raise_gap_days: int
    claim_limit_cents: int
    claim_cap_cents: int
    bank_wait_days: int
    life_event_days: int
    document_days: int
    chasers: int
    escalate_after_days: int
    close_after_days: int
    reopen_days: int
    survey_gap_days: int
    agents_close_cases: bool
    agents_adjust_leave: bool

    def words(self) -> dict[str, str]:
        paid_out = "paid out, at 1/260 of their salary a day with only the total rounded to the nearest cent"
        paid_out += ", and taken off by a payout adjustment"
        return {name: str(value) for name, value in vars(self).items()} | {
            "least_balance": str(-self.borrow_days),
            "claim_limit": f"${self.claim_limit_cents // 100:,}",
            "claim_cap": f"${self.claim_cap_cents // 100:,}",
            "unused_leave": paid_out if self.pays_out_leave else "neither paid out nor adjusted",
        }
