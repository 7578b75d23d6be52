"""Makes a person's documents, dependants, contacts and benefits."""

from typing import Any

from workfloor.scenarios.hr.world.people import PeopleBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import country_of, cover_for
from workfloor.shared_state.schema import Row


class RecordBuilder(PeopleBuilder):
    def document_type(self, name: str) -> Row:
        return self.pick(t.document_types, name=name)

    def document(self, user: Row, type_name: str, state: str = "verified", **values: Any) -> Row:
        """A document in the person's own name, which has over a year to run if its type expires.

        One that the employee supplies was asked for by the Service Centre, with the handbook's time to supply it. A
        letter is `issued` unless it is `purged`.
        """
        kind = self.document_type(type_name)
        if kind["source"] == "hr" and state == "verified":
            state = "issued"
        created_at = values.get("created_at") or self._filed_at(user, state)
        clerk_id = values.get("created_by_id") or self.clerk(other_than=user["id"])["id"]
        drawn = {
            "user_id": user["id"],
            "type_id": kind["id"],
            "state": state,
            "created_by_id": clerk_id,
            "created_at": created_at,
        }
        if kind["source"] == "employee":
            drawn["due_on"] = clock.shift_day(created_at[:10], self.policy.document_days)
            if state not in ("requested", "submitted"):
                drawn["reviewed_by_id"] = clerk_id
        if kind["expires"] and state != "requested":
            drawn["expires_on"] = self.day(400, 1800)
        if state not in ("requested", "purged"):
            drawn |= {"file_name": self.file_name(user, type_name), "name_shown": user["name"]}
        if state == "issued":
            drawn["addressee"] = self.say("addressee")
        return self.add(t.documents, **drawn | values)

    def file_name(self, user: Row, type_name: str) -> str:
        surname = user["name"].split()[-1].lower().replace("'", "")
        kind = type_name.lower().replace(" ", "-")
        return self.say("file_name", surname=surname, kind=kind, number=self.rng.randint(1000, 9999))

    def dependant(self, user: Row, relation: str = "child", **values: Any) -> Row:
        drawn = {"user_id": user["id"], "name": self.relative_name(user), "relation": relation}
        return self.add(t.dependants, **drawn | values)

    def emergency_contact(self, user: Row, **values: Any) -> Row:
        drawn = {"user_id": user["id"], "name": self.relative_name(user), "phone": self.phone(user)}
        return self.add(t.emergency_contacts, **drawn | values)

    def plan(self, user: Row, kind: str = "medical", **equal: Any) -> Row:
        """An existing plan of the person's country: by default an active one.

        Each country has two active medical plans, of which one has `covers_dependants`, and one inactive.
        """
        drawn = {"kind": kind, "country": country_of(self.state, user["id"]), "active": True}
        return self.pick(t.benefit_plans, **drawn | equal)

    def enrolment(self, user: Row, kind: str = "medical", **values: Any) -> Row:
        """An active enrolment, with the widest cover that the person's dependants allow. Make those first.

        Unless `plan_id` is given, a medical plan is the one that covers dependants.
        """
        if "plan_id" in values:
            plan = self.state.get(t.benefit_plans, values["plan_id"])
        else:
            plan = self.plan(user, kind, covers_dependants=kind != "pension")
        drawn = {
            "user_id": user["id"],
            "plan_id": plan["id"],
            "cover": cover_for(self.state, user["id"], plan),
            "started_on": max(min(user["started_on"], self.state.today), f"{self.year - self.rng.randint(1, 4)}-01-01"),
            "ended_on": (user["left_on"] or self.day(-150, -5)) if values.get("state") == "ended" else None,
        }
        return self.add(t.enrolments, **drawn | values)

    def _filed_at(self, user: Row, state: str) -> str:
        if state in ("requested", "submitted") and user["active"]:
            return self.ago(days=(1, 6))
        latest = self.during(clock.shift_day(user["left_on"] or self.state.today, -10))
        earliest = max(f"{user['started_on']}T08:00:00Z", clock.shift(latest, days=-500))
        return self.between(min(earliest, latest), latest)
