"""Makes cases, with their SLAs and first comments."""

from typing import Any

from workfloor.scenarios.csm.world.faults import Fault, words
from workfloor.scenarios.csm.world.notes import NoteBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.csm import queries, slas
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE, OPEN_CASE, PRIORITIES
from workfloor.shared_state.schema import Row


class CaseBuilder(NoteBuilder):
    def case(
        self,
        asset: Row,
        contact: Row | None = None,
        fault: Fault | None = None,
        *,
        state: str = "in_progress",
        responded: bool = True,
        late: bool | None = False,
        impact: str | None = None,
        **values: Any,
    ) -> Row:
        """A technical case, routed and covered by the handbook, whose contact is by default the primary one.

        Priority: `impact`, by default moderate, is the priority that its description tells. A key account's is raised.
        Dates: it was logged 1 to 3 days ago, or shortly before a given `resolved_at`; a closed one 30 to 55 days ago.
        Notes: unless it is new or not `responded`, it has one staff comment, from just after it was logged. In one that
        is `awaiting_info`, that comment is the question.
        SLAs: with an entitlement it has both, and neither is overdue or finished late. `late=True` makes the resolution
        SLA so, by logging the case as much earlier as that takes, unless `created_at` is given. `late=None` leaves it
        to the dates.
        """
        account = self.state.get(t.accounts, asset["account_id"])
        product = self.state.get(t.products, asset["product_id"])
        fault, impact = fault or self.fault(), impact or values.get("priority", "moderate")
        floor = self.policy.key_priority if account["key_account"] else impact
        drawn = self._dates(state, values) | {
            "summary": self.say("summary", summary=fault.summary, product=product["name"]),
            "description": self.describe(fault, impact),
            "category": "technical",
            "priority": max(impact, floor, key=PRIORITIES.index),
            "account_id": account["id"],
            "asset_id": asset["id"],
            "product_id": product["id"],
            "group_id": product["support_group_id"],
        }
        drawn |= self._cover_on(asset, drawn["created_at"][:10], values)
        if late and "created_at" not in values:
            drawn["created_at"] = self._early_enough_to_be_late(drawn | values)
        if state in ("resolved", "closed"):
            code = values.get("resolution_code", "fixed")
            drawn |= {"resolution_code": code, "resolution_notes": self.say(f"resolved_{code}", fix=fault.fix)}
        case = self._log(account, contact, drawn | values | {"state": state}, responded)
        self.sla(case, "response", case["created_at"], None if late is None else False)
        self.sla(case, "resolution", case["created_at"], late)
        self._alert(case)
        return case

    def portal_case(self, asset: Row, contact: Row | None = None, fault: Fault | None = None, **values: Any) -> Row:
        """A case that its contact logged in the last two days, and that waits with the front line to be triaged.

        It is new and moderate, with no cover, charge or SLA. `impact` is the priority that its description tells.
        """
        drawn: Row = {
            "state": "new",
            "impact": "moderate",
            "priority": "moderate",
            "channel": "portal",
            "group_id": self.group(FRONT_LINE)["id"],
            "entitlement_id": None,
            "billable": False,
            "created_at": self.ago(hours=(1, 48)),
        }
        return self.case(asset, contact, fault, **drawn | values)

    def account_case(
        self,
        account: Row,
        category: str,
        contact: Row | None = None,
        *,
        state: str = "in_progress",
        responded: bool = True,
        **values: Any,
    ) -> Row:
        """A moderate `billing` or `complaint` case, routed by the handbook. Dates and notes are as for `case`."""
        matter = self.rng.choice(words("matters")[category])
        drawn = self._dates(state, values) | {
            "summary": matter["summary"],
            "description": matter["description"],
            "state": state,
            "category": category,
            "priority": "moderate",
            "account_id": account["id"],
            "group_id": queries.group_for(self.state, category, None),
        }
        if state in ("resolved", "closed"):
            drawn |= {"resolution_code": "fixed", "resolution_notes": matter["fix"]}
        return self._log(account, contact, drawn | values, responded)

    def use_up(self, entitlement: Row, count: int) -> list[Row]:
        """So many closed cases on the entitlement, logged this month and finished in time.

        Each is on a new asset, at one new location of the contract's account.
        """
        if not count:
            return []
        contract = self.state.get(t.contracts, entitlement["contract_id"])
        account = self.state.get(t.accounts, contract["account_id"])
        product = entitlement["product_id"] and self.state.get(t.products, entitlement["product_id"])
        location = self.location(account)
        since = f"{max(self.state.today[:8] + '01', contract['starts_on'])}T08:00:00Z"
        cases = []
        for _ in range(count):
            asset = self.asset(account, product, location)
            if contract["listed_assets_only"]:
                self.list_asset(contract, asset)
            created_at = self.between(since, clock.shift(self.now, days=-4))
            cases.append(self.case(asset, state="closed", entitlement_id=entitlement["id"], created_at=created_at))
        return cases

    def describe(self, fault: Fault, impact: str) -> str:
        """A customer's account of a fault, from which the handbook gives this priority."""
        setting = f" {self.rng.choice(self.trade['settings'])}" if self.chance(0.5) else ""
        return f"{fault.description}{setting} {self.say(f'impact_{impact}')}"

    def _dates(self, state: str, values: Row) -> Row:
        ended = values.get("resolved_at") or values.get("closed_at")
        if values.get("created_at"):
            created_at = values["created_at"]
        elif ended:
            created_at = self.between(clock.shift(ended, hours=-48), clock.shift(ended, hours=-3))
        else:
            created_at = self.ago(days=(30, 55) if state == "closed" else (1, 3))
        if state in OPEN_CASE:
            return {"created_at": created_at}
        ended = ended or self.soon_after(clock.shift(created_at, hours=1), hours=20)
        if state != "closed":
            return {"created_at": created_at, "closed_at" if state == "cancelled" else "resolved_at": ended}
        # Staff wait before they close a case. One that was closed sooner was accepted by its customer.
        due = clock.shift(ended, days=self.policy.close_after_days)
        closed_at = self.soon_after(due if due < self.now else ended, hours=48)
        return {"created_at": created_at, "resolved_at": ended, "closed_at": closed_at}

    def _cover_on(self, asset: Row, day: str, values: Row) -> Row:
        if "entitlement_id" in values:
            key = values["entitlement_id"]
        else:
            best = self.policy.preferred(queries.usable_entitlements(self.state, asset, day))
            key = best[0]["id"] if best else None
        return {"entitlement_id": key, "billable": not key and not queries.under_warranty(asset, day)}

    def _early_enough_to_be_late(self, draft: Row) -> str:
        start, end = str(draft["created_at"]), self.ended(draft)
        if definition := slas.definition_for(self.state, draft, "resolution"):
            while (due_at := slas.new_sla(self.state, draft | {"id": ""}, definition, start)["due_at"]) >= end:
                latest = clock.shift(start, minutes=-max(self.minutes_between(end, due_at) // 2, 60))
                start = self.between(clock.shift(latest, hours=-24), latest)
        return start

    def _log(self, account: Row, contact: Row | None, values: Row, responded: bool) -> Row:
        if "contact_id" in values:
            contact = self.state.get(t.contacts, values["contact_id"])
        contact = contact or self.primary(account)
        state, created_at = values["state"], values["created_at"]
        channels = {"phone": 4, "email": 3, "chat": 1, "portal": 3 if contact["account_id"] == account["id"] else 0}
        channel = values.get("channel") or self.weighted(channels)
        drawn = {
            "contact_id": contact["id"],
            "channel": channel,
            "assignee_id": None if state == "new" else self.member(values["group_id"])["id"],
            "created_by_id": contact["id"] if channel == "portal" else self._front_liner_id(),
            "updated_at": values.get("closed_at") or values.get("resolved_at") or created_at,
        }
        if state == "awaiting_info" or (responded and state != "new"):
            hours = self.policy.gold_response_minutes[values["priority"]] * 0.9 / 60
            drawn["responded_at"] = self.soon_after(created_at, hours=hours, before=self.ended(values))
        case = self.add(t.cases, **drawn | values)
        if case["responded_at"]:
            text = self.say_on(case, "question" if state == "awaiting_info" else "response")
            self.comment(case, self.worker(case), text, created_at=case["responded_at"])
        if state == "cancelled":
            self.comment(case, contact, self.say("withdrawn"), created_at=case["closed_at"])
        return self.state.get(t.cases, case["id"])

    def _front_liner_id(self) -> str:
        return str(self.member(self.group(FRONT_LINE)["id"])["id"])

    def _alert(self, case: Row) -> None:
        if not self.policy.alerts(case["priority"]):
            return
        if self.policy.alert_contact == "group_manager":
            recipient_id = self.state.get(groups, case["group_id"])["manager_id"]
        else:
            recipient_id = queries.responsible(self.state, case["account_id"], self.policy.alert_contact)
        sender_id = self._front_liner_id() if case["channel"] == "portal" else case["created_by_id"]
        if recipient_id:
            self.notification(case, recipient_id, "alert", sender_id, case["created_at"])
