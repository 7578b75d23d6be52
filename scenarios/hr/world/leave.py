"""Makes leave, balances and freezes."""

from contextlib import suppress
from datetime import date
from typing import Any

from workfloor.scenarios.hr.world.tickets import TicketBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.hr import leave as calendar
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

UNPLANNED = ("sick", "compassionate")
_TRIES = 40
# Stricter than the handbook's count, because a teammate may work on a day that is the person's holiday or rest day.
_TEAM_OFF = """
    SELECT count(*) FROM hr_leave_requests WHERE user_id IN (SELECT id FROM users WHERE manager_id = ?1)
    AND +state = 'approved' AND +ends_on >= ?2 AND +starts_on <= ?3
"""


class NoRoom(LookupError):
    """There are no free days for the leave."""


class LeaveBuilder(TicketBuilder):
    def leave_type(self, kind: str) -> Row:
        return calendar.leave_type(self.state, kind)

    def leave(
        self,
        user: Row,
        kind: str = "annual",
        starts_on: str | None = None,
        days: int = 3,
        state: str = "approved",
        **values: Any,
    ) -> Row:
        """Leave of so many working days, or up to `ends_on`, booked by the person in good time, with its approvals.

        With no `starts_on` it takes a `free_spell`: in the last two months if sick or compassionate, and otherwise
        in the next two, beyond the notice period. Given days are taken as they are, clash or not. The balance is made
        if there is none, and refreshed, and may be overdrawn.
        """
        if starts_on is None:
            soonest = self.policy.leave_notice_days + 3
            starts_on = self.free_spell(user, days, *((-60, -3) if kind in UNPLANNED else (soonest, soonest + 50)))[0]
        if "ends_on" in values:
            worked = calendar.working_days(self.state, user["id"], starts_on, values["ends_on"])
        else:
            worked = self.spell(user, starts_on, days)
        offer = self.leave_type(kind)
        drawn = {
            "user_id": user["id"],
            "type_id": offer["id"],
            "starts_on": starts_on,
            "ends_on": worked[-1],
            "days": len(worked),
            "state": state,
            "note": self.say(f"leave_{kind}") if self.chance(0.35) else None,
            "created_by_id": user["id"],
            "created_at": self._booked_at(user, kind, starts_on, state),
        }
        leave = self.add(t.leave_requests, **drawn | values)
        self.approvals(leave, "withdrawn" if state == "cancelled" else state)
        if offer["has_balance"]:
            calendar.refresh_balance(self.state, self.balance(user, kind, int(starts_on[:4])))
        return leave

    def spell(self, user: Row, starts_on: str, days: int) -> list[str]:
        """The person's first so many working days from a day on."""
        return calendar.working_days(self.state, user["id"], starts_on, clock.shift_day(starts_on, 2 * days + 7))[:days]

    def free_spell(self, user: Row, days: int, earliest: int, latest: int) -> list[str]:
        """So many working days in a row, from some day `earliest` to `latest` days from today, that could be approved.

        They are in one year, in the person's time here and in no freeze, do not cover today, touch none of the
        person's booked leave, and leave the team within its limit.

        Raises:
            NoRoom: There are none.
        """
        last_day = self.profile(user)["last_day_on"] or "9999"
        for _ in range(_TRIES):
            spell = self.spell(user, self.day(earliest, latest), days)
            first, last = spell[0], spell[-1]
            if (
                first[:4] == last[:4]
                and clock.shift_day(user["started_on"], 30) < first <= last < last_day
                and not first <= self.state.today <= last
                and not calendar.booked_leave(self.state, user["id"], first, last)
                and not calendar.freezes_during(self.state, user["id"], first, last)
                and self.state.value(_TEAM_OFF, user["manager_id"], first, last) < self.policy.team_off_limit
            ):
                return spell
        raise NoRoom(f"{user['name']} has no {days} free days from day {earliest} to {latest}. Widen the range.")

    def balance(self, user: Row, kind: str = "annual", year: int | None = None, available: int | None = None) -> Row:
        """A person's balance, by default this year's, made with the handbook's entitlement if there is none.

        `available` is reached by adding past leave where there is room for it, and a correction where there is not.
        """
        year = year or self.year
        held = self.state.first(t.leave_balances, user_id=user["id"], type_id=self.leave_type(kind)["id"], year=year)
        balance = held or self._new_balance(user, kind, year)
        if available is None:
            return balance
        earliest = self.days_until(max(f"{year}-01-02", user["started_on"]))
        latest = self.days_until(min(f"{year}-12-15", clock.shift_day(user["left_on"] or self.state.today, -14)))
        with suppress(NoRoom):
            while (excess := self.fresh(balance)["available_days"] - available) > 0 and earliest <= latest:
                spell = self.free_spell(user, min(excess, self.rng.randint(4, 7)), earliest, latest)
                self.leave(user, kind, spell[0], len(spell))
        if gap := available - self.fresh(balance)["available_days"]:
            self.adjustment(balance, gap)
        return self.fresh(balance)

    def adjustment(self, balance: Row, days: int, reason: str = "correction", **values: Any) -> Row:
        """An adjustment by the manager of HR Workforce Admin. The balance is refreshed."""
        drawn = {
            "balance_id": balance["id"],
            "days": days,
            "reason": reason,
            "created_by_id": self.overseer("HR Workforce Admin", balance["user_id"]),
        }
        adjustment = self.add(t.leave_adjustments, **drawn | values)
        calendar.refresh_balance(self.state, balance)
        return adjustment

    def freeze(self, department_id: str, starts_on: str, ends_on: str, **values: Any) -> Row:
        drawn = {"name": self.say("freeze"), "department_id": department_id, "starts_on": starts_on, "ends_on": ends_on}
        return self.add(t.leave_freezes, **drawn | values)

    def days_until(self, day: str) -> int:
        """How many days from today a day is: negative if it is past."""
        return (date.fromisoformat(day) - date.fromisoformat(self.state.today)).days

    def _booked_at(self, user: Row, kind: str, starts_on: str, state: str) -> str:
        if kind in UNPLANNED:
            return self.during(starts_on)
        in_time = self.during(clock.shift_day(starts_on, -self.policy.leave_notice_days - 1))
        latest = min(in_time, clock.shift(self.now, hours=-3 if state == "pending" else -48))
        earliest = max(clock.shift(latest, days=-5 if state == "pending" else -30), f"{user['started_on']}T08:00:00Z")
        return self.between(min(earliest, latest), latest)
