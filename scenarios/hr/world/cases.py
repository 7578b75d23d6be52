"""Makes cases."""

from typing import Any

from workfloor.policies.hr.dues import earliest_last_day
from workfloor.scenarios.company.builder import AT_WORK
from workfloor.scenarios.hr.world.leave import LeaveBuilder
from workfloor.scenarios.hr.world.people import words
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups, sites, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import due_day
from workfloor.shared_state.hr.queries import route, sets_of
from workfloor.shared_state.hr.vocabulary import LIFECYCLE
from workfloor.shared_state.schema import Row

FINISHED = ("resolved", "closed")
_DAYS_OLD = {
    "ready": (0.05, 2),
    "in_progress": (0.2, 6),
    "awaiting_approval": (0.2, 5),
    "suspended": (4, 14),
    "rejected": (6, 180),
    "cancelled": (6, 180),
}
_FIT = f"""
    id IN (SELECT user_id FROM group_members WHERE group_id = ?) AND {AT_WORK}
    AND (?3 IS NULL OR EXISTS (SELECT 1 FROM hr_user_skills WHERE user_id = users.id AND +skill_id = ?3))
"""


class CaseBuilder(LeaveBuilder):
    def service(self, name: str) -> Row:
        return self.pick(t.services, name=name)

    def skill_for(self, service: Row | str) -> Row | None:
        skill_id = self._service(service)["skill_id"]
        return self.state.get(t.skills, skill_id) if skill_id else None

    def routing_rule(self, service: Row | str, group: Row, country: str | None = None, **values: Any) -> Row:
        """A rule that sends a service's cases to a group, ranked before all others. No existing case is moved."""
        service, first = self._service(service), self.state.value("SELECT min(rank) FROM hr_routing_rules")
        drawn = {
            "rank": first - (10 if first > 20 else 1),
            "centre_id": service["centre_id"],
            "service_id": service["id"],
            "country": country,
            "group_id": group["id"],
        }
        return self.add(t.routing_rules, **drawn | values)

    def plot(self, service: Row | str, subject: Row) -> dict[str, str]:
        """The `summary`, `description` and `resolution` of something that a service is for.

        A letter's has an `addressee` too, a life event's a `relation`, and a health case's a `condition` and an
        `adjustment`. The wording of a question shows which service it belongs to.
        """
        name = self._service(service)["name"]
        plan = words("services").get(name) or words("services")["General enquiry"]
        facts = {"name": subject["name"], "site": self.state.get(sites, subject["site_id"])["name"]}
        plot = {key: text.format(**facts) for key, text in self.rng.choice(plan["plots"]).items()}
        plot["description"] = f"{self.say('opening')} {plot['description']} {self.say('closing')}".strip()
        return plot

    def case(
        self,
        service: Row | str,
        subject: Row,
        state: str = "in_progress",
        opened_for: Row | None = None,
        *,
        plot: dict[str, str] | None = None,
        **values: Any,
    ) -> Row:
        """A case, routed and prioritised by the handbook, with the stamps of its state and none of its parts.

        It is opened for someone who may ask: the subject, else their line manager, or a bystander for a concern, which
        is restricted. All but a `ready` case has a `fit_assignee`. It takes its words from `plot`, which may be another
        service's. Give `effective_on`, `suspended_at`, `resolved_at` or `closed_at`, and `created_at` falls before it.
        A drawn claim is within the claim limit. An offboarding case does not set the profile's last day.
        """
        service = self._service(service)
        plot = plot or self.plot(service, subject)
        times = self._times(service, subject, state, values)
        asker_id = values.get("opened_for_id") or (opened_for["id"] if opened_for else self._asker(service, subject))
        restricted = bool(values.get("restricted", service["kind"] == "concern"))
        group_id = values.get("group_id") or route(self.state, service, subject["id"], restricted=restricted)
        by_hr = not restricted and self.chance(0.3)
        drawn = times | {
            "summary": plot["summary"],
            "description": plot["description"],
            "service_id": service["id"],
            "subject_id": subject["id"],
            "opened_for_id": asker_id,
            "state": state,
            "priority": "high" if subject["vip"] or values.get("escalated") else "normal",
            "group_id": group_id,
            "restricted": restricted,
            "due_on": due_day(self.state, service, subject["id"], times["created_at"][:10], times["effective_on"]),
            "suspend_reason": "awaiting_employee" if state == "suspended" else None,
            "resolution": plot["resolution"] if state in FINISHED else None,
            "created_by_id": self.clerk(other_than=subject["id"])["id"] if by_hr else asker_id,
        }
        if service["kind"] == "claim":
            drawn["claimed_cents"] = 500 * self.rng.randint(24, self.policy.claim_limit_cents // 500 - 1)
        if state != "ready" and "assignee_id" not in values:
            drawn["assignee_id"] = self.fit_assignee(group_id, service["skill_id"], subject["id"], asker_id)
        return self.add(t.cases, **drawn | values)

    def fit_assignee(self, group_id: str, skill_id: str | None, *conflicted: str) -> str:
        """The id of a member who is at work, has the skill and is none of these people: a bystander, if there is one.

        Raises:
            LookupError: There is none.
        """
        keys = [key for key in self.keys(users, _FIT, group_id, self.state.today, skill_id) if key not in conflicted]
        if not keys:
            name = self.state.get(groups, group_id)["name"]
            raise LookupError(f"Nobody in {name} is fit for the case. Add `new_staff` with the skill, or name someone.")
        key = self.rng.choice([each for each in keys if each not in self._cast] or keys)
        self._extras.add(key)
        return key

    def _service(self, service: Row | str) -> Row:
        return self.service(service) if isinstance(service, str) else service

    def _asker(self, service: Row, subject: Row) -> str:
        if service["kind"] == "concern":
            while (asker := self.anyone(self.day(-200, -200)))["id"] == subject["id"]:
                pass
            return str(asker["id"])
        by_manager = service["asked_by"] == "line_manager" or (
            not subject["active"] and service["asked_by"] != "subject"
        )
        return str(subject["manager_id"] if by_manager else subject["id"])

    def _times(self, service: Row, subject: Row, state: str, values: Row) -> Row:
        kind, wait = service["kind"], self.policy.close_after_days
        effective_on = values.get("effective_on") or self._known_day(kind, subject)
        resolved_at = self._resolved_at(service, subject, state, effective_on, values) if state in FINISHED else None
        if resolved_at and kind in LIFECYCLE and not effective_on:
            effective_on = clock.shift_day(resolved_at[:10], -self.rng.randint(1, 4))
        created_at = values.get("created_at") or self._created_at(
            service, subject, state, effective_on, resolved_at, values
        )
        times = {"created_at": created_at, "resolved_at": resolved_at}
        if state == "suspended":
            times["suspended_at"] = values.get("suspended_at") or self.soon_after(created_at, hours=24)
        elif state == "closed":
            closable = clock.shift(str(resolved_at), days=wait + 1)
            times["closed_at"] = values.get("closed_at") or self.soon_after(closable, hours=48)
        elif state in ("cancelled", "rejected"):
            times["closed_at"] = values.get("closed_at") or self.soon_after(created_at, hours=60)
        times["updated_at"] = max(each for each in times.values() if each)
        return times | {"effective_on": effective_on or self._drawn_day(kind, subject, created_at[:10])}

    def _known_day(self, kind: str, subject: Row) -> str | None:
        if kind == "offboarding":
            return self.profile(subject)["last_day_on"] or None
        return subject["started_on"] if kind == "onboarding" else None

    def _drawn_day(self, kind: str, subject: Row, opened_on: str) -> str | None:
        match kind:
            case "offboarding":
                earliest = earliest_last_day(self.policy, self.profile(subject), opened_on)
                return clock.shift_day(earliest, self.rng.randint(0, 10))
            case "transfer" | "pay":
                return f"{clock.shift_day(opened_on, 45)[:8]}01"
            case "benefits":
                return clock.shift_day(opened_on, -self.rng.randint(1, 12))
        return None

    def _resolved_at(self, service: Row, subject: Row, state: str, effective_on: str | None, values: Row) -> str:
        wait = self.policy.close_after_days
        if values.get("resolved_at"):
            return str(values["resolved_at"])
        if values.get("closed_at"):
            return clock.shift(values["closed_at"], days=-wait - 1, minutes=-self.rng.randint(0, 240))
        if service["kind"] in LIFECYCLE and effective_on:
            last = sets_of(self.state, service["id"])[-1]["opens_day"]
            return self.during(clock.shift_day(effective_on, last + self.rng.randint(1, 4)))
        if values.get("created_at"):
            least, most = self._days_taken(service)
            return self.soon_after(clock.shift(values["created_at"], days=least), hours=24 * (most - least))
        here = max(-self.days_until(subject["started_on"]) - 1, 0)
        days = (0.2, wait + 2) if state == "resolved" else (wait + 4, 170)
        return self.ago(days=(min(days[0], here), min(days[1], here)))

    def _created_at(
        self, service: Row, subject: Row, state: str, effective_on: str | None, resolved_at: str | None, values: Row
    ) -> str:
        kind = service["kind"]
        if resolved_at:
            least, most = self._days_taken(service)
            drawn = self.between(clock.shift(resolved_at, days=-most), clock.shift(resolved_at, days=-least))
        elif later := values.get("suspended_at") or values.get("closed_at"):
            drawn = self.between(clock.shift(later, days=-3), clock.shift(later, hours=-1))
        else:
            drawn = self.ago(days=_DAYS_OLD[state])
        if kind in LIFECYCLE and effective_on:
            ahead = self.policy.notice_days if kind == "offboarding" else 14
            return min(drawn, self.during(clock.shift_day(effective_on, -ahead - self.rng.randint(0, 10))))
        since = effective_on if kind == "benefits" and effective_on else subject["started_on"]
        latest = resolved_at or values.get("suspended_at") or values.get("closed_at") or self.now
        return min(max(drawn, self.during(since)), latest)

    def _days_taken(self, service: Row) -> tuple[float, float]:
        """The least and the most days from opening a case to resolving it."""
        least = self.policy.bank_wait_days + 1 if service["kind"] == "bank" else 0.1
        return least, least + service["target_days"] + 1
