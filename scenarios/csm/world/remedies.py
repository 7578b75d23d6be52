"""Makes returns, visits and credits."""

from datetime import date
from typing import Any

from workfloor.scenarios.csm.world.cases import CaseBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import business_hours
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import queries
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FIELD_SUPPORT, OPEN_RETURN
from workfloor.shared_state.schema import Row


class RemedyBuilder(CaseBuilder):
    def rma(self, case: Row, kind: str = "repair", *, state: str = "authorised", **values: Any) -> Row:
        """A return of the case's asset, chargeable by the handbook. It adds no note.

        A `received` one puts the asset in repair. A `completed` replacement retires the asset, and installs and lists
        another in its place.
        """
        asset = self.state.get(t.assets, case["asset_id"])
        drawn = self._span_of_part(case, values, finished=state not in OPEN_RETURN)
        drawn |= {"case_id": case["id"], "asset_id": asset["id"], "kind": kind, "state": state}
        drawn["chargeable"] = self.chargeable(case, drawn["created_at"][:10])
        if state == "received":
            self.edit(t.assets, asset, status="in_repair")
        elif state == "completed" and kind == "replacement" and "replacement_id" not in values:
            drawn["replacement_id"] = self._replace(asset, (drawn | values)["closed_at"][:10])["id"]
        return self.add(t.returns, **drawn | values)

    def past_repair(self, asset: Row) -> Row:
        """A closed case with a completed repair, over six weeks ago and a month before the asset's other cases."""
        earlier = (each["created_at"] for each in self.state.find(t.cases, asset_id=asset["id"]))
        latest = clock.shift(min([clock.shift(self.now, days=-16), *earlier]), days=-29)
        created_at = max(self.between(clock.shift(latest, days=-7), latest), f"{asset['installed_on']}T09:00:00Z")
        resolved_at = self.soon_after(clock.shift(created_at, days=3), hours=72)
        case = self.case(asset, state="closed", created_at=created_at, resolved_at=resolved_at)
        self.rma(case, state="completed", closed_at=resolved_at)
        return case

    def visit(self, case: Row, technician: Row | None = None, **values: Any) -> Row:
        """A booked visit, chargeable by the handbook. It adds no note.

        By default it is on the first working day after today that gives enough notice, and on which a technician of
        the account's site has room. One that is `done` is on such a day after its booking, if one came in time.
        """
        state, site_id = values.get("state", "booked"), self.state.get(t.accounts, case["account_id"])["site_id"]
        drawn = self._span_of_part(case, values, finished=state != "booked")
        booked_on = drawn["created_at"][:10]
        day = values.get("visit_on")
        if not day:
            notice = 1 if case["priority"] == "critical" else self.policy.visit_notice_days
            day = clock.shift_day(booked_on, notice)
            if state == "booked":
                day = max(day, clock.shift_day(self.state.today, 1))
            day = self._first_free_day(site_id, day, technician)
        if state == "done":
            day = min(day, self.ended(case)[:10])
            drawn["closed_at"] = self.soon_after(
                max(f"{day}T10:00:00Z", drawn["created_at"]), hours=6, before=self.ended(case)
            )
        if technician is None:
            free = self._with_room(self._technicians(site_id), day)
            technician = self.rng.choice(free or self._technicians(site_id))
            self._extras.add(technician["id"])
        drawn |= {
            "case_id": case["id"],
            "technician_id": technician["id"],
            "visit_on": day,
            "chargeable": self.chargeable(case, booked_on),
            "close_notes": None if state == "booked" else self.say(f"visit_{state}"),
        }
        return self.add(t.visits, **drawn | values)

    def credit(self, case: Row, kind: str, amount_cents: int, *, state: str = "requested", **values: Any) -> Row:
        """A credit with no approvals, raised by whoever has the case soon after it was resolved, or else answered."""
        since = case["resolved_at"] or case["responded_at"] or case["created_at"]
        created_at = values.get("created_at") or self.soon_after(since, hours=20, before=values.get("closed_at"))
        drawn = {
            "case_id": case["id"],
            "account_id": case["account_id"],
            "kind": kind,
            "amount_cents": amount_cents,
            "reason": self.say(f"credit_{kind}"),
            "state": state,
            "closed_at": None if state == "requested" else self.soon_after(created_at, hours=60),
            "created_by_id": self.worker(case)["id"],
            "created_at": created_at,
        }
        return self.add(t.credits, **drawn | values)

    def approval(self, credit: Row, approver_id: str, *, state: str = "pending", **values: Any) -> Row:
        """An approval, asked for when the credit was raised. It leaves the credit's state alone."""
        return self.add_approval(t.approvals, credit, approver_id, state, **values)

    def chargeable(self, case: Row, day: str) -> bool:
        """Whether the customer pays for a return or a visit that is arranged that day."""
        warranted = queries.under_warranty(self.state.get(t.assets, case["asset_id"]), day)
        return not warranted and not self.policy.serves_free(queries.tier_of(self.state, case))

    def _replace(self, old: Row, day: str) -> Row:
        product = self.state.get(t.products, old["product_id"])
        if not product["active"] and product["successor_id"]:
            product = self.state.get(t.products, product["successor_id"])
        account = self.state.get(t.accounts, old["account_id"])
        new = self.asset(
            account, product, installed_on=day, location_id=old["location_id"], contact_id=old["contact_id"]
        )
        self.edit(t.assets, old, status="retired")
        for listing in self.state.find(t.covered_assets, asset_id=old["id"]):
            if self.state.get(t.contracts, listing["contract_id"])["state"] != "ended":
                self.edit(t.covered_assets, listing, asset_id=new["id"])
        return new

    def _technicians(self, site_id: str) -> list[Row]:
        """The site's technicians, but for those whom the caller has cast."""
        where = "id IN (SELECT user_id FROM group_members WHERE group_id = ?) AND +site_id = ? AND +active"
        keys = self.keys(users, where, self.group(FIELD_SUPPORT)["id"], site_id)
        if not keys:
            raise LookupError(f"{site_id} has no technician. Name one.")
        return [self.state.get(users, key) for key in [key for key in keys if key not in self._cast] or keys]

    def _with_room(self, technicians: list[Row], day: str) -> list[Row]:
        busy = [
            each["technician_id"] for each in self.state.find(t.visits, visit_on=day) if each["state"] != "cancelled"
        ]
        return [
            each
            for each in technicians
            if (each["away_until"] or "") < day and busy.count(each["id"]) < self.policy.visits_per_day
        ]

    def _first_free_day(self, site_id: str, day: str, technician: Row | None) -> str:
        holidays = business_hours(self.state, site_id).holidays
        technicians = [technician] if technician else self._technicians(site_id)
        while date.fromisoformat(day).weekday() > 4 or day in holidays or not self._with_room(technicians, day):
            day = clock.shift_day(day, 1)
        return day
