"""The one generator of HR records, for a world's history and for whatever a task plants in it.

`Builder` gathers the methods of `company/planter.py` (ids and moments), `company/builder.py`, `company/staff.py`,
`people.py`, `records.py`, `tickets.py`, `leave.py` and `cases.py`, and adds the parts of a case, and articles.
"""

from typing import Any

from workfloor.scenarios.hr.world.cases import CaseBuilder
from workfloor.scenarios.hr.world.people import CASE_REVIEW, words
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import next_pay_run, service_of, sets_of, tasks_of_set, valid_document
from workfloor.shared_state.schema import Row

_LAST_STEP = """
    SELECT max(at) FROM (SELECT decided_at AS at FROM hr_approvals WHERE ticket_id = ?1
    UNION ALL SELECT coalesce(closed_at, created_at) FROM hr_tasks WHERE case_id = ?1)
"""


class Builder(CaseBuilder):
    """`Builder(state, rng)` picks and makes records in a built world.

    A maker takes any column as a keyword, draws the rest, and returns the row. Arguments named for a record (`case`,
    `subject`) take rows, and those named for a column (`assignee_id`) take ids.
    """

    def task(self, case: Row, state: str = "open", **values: Any) -> Row:
        """A required task that is in no set. Unless an assignee or a group is given, the case's group has it."""
        ended = self.ended(case)
        created_at = values.get("created_at") or self.soon_after(case["created_at"], hours=8, before=ended)
        drawn = {
            "case_id": case["id"],
            "summary": self.say("restricted_task" if case["restricted"] else "task"),
            "state": state,
            "group_id": None if values.get("assignee_id") else case["group_id"],
            "due_on": case["due_on"],
            "created_by_id": self.worker(case),
            "created_at": created_at,
        }
        if state != "open":
            drawn["closed_at"] = self.soon_after(created_at, hours=72, before=max(ended, created_at))
            drawn["close_notes"] = self.say(f"task_{state}") if self.chance(0.3) else None
        return self.add(t.tasks, **drawn | values)

    def launch(self, case: Row, stage: int, done: bool = False) -> list[Row]:
        """Launch a stage of a case's service, and return its tasks. Add approvals and earlier stages first.

        If they are `done`, the subject has the verified documents that they collect. If not, no document is requested.
        """
        chosen, subject = sets_of(self.state, case["service_id"])[stage - 1], self.state.get(users, case["subject_id"])
        opens_at = self.during(clock.shift_day(case["effective_on"], chosen["opens_day"]))
        ready_at = max(case["created_at"], opens_at, self.state.value(_LAST_STEP, case["id"]) or "")
        at = min(ready_at, self.ended(case))
        self.add(t.launches, case_id=case["id"], set_id=chosen["id"], created_at=at)
        made = []
        for values in tasks_of_set(self.state, case, chosen["id"]):
            type_id = values["document_type_id"]
            if done and type_id and not valid_document(self.state, subject["id"], type_id):
                self.document(subject, self.state.get(t.document_types, type_id)["name"], created_at=at)
            made.append(self.task(case, "done" if done else "open", created_at=at, **values))
        return made

    def job_change(self, case: Row, manager: Row, **values: Any) -> Row:
        """A planned move to this manager and their department, with the subject's title and site as they are."""
        subject = self.state.get(users, case["subject_id"])
        drawn = {
            "case_id": case["id"],
            "title": subject["title"],
            "manager_id": manager["id"],
            "department_id": manager["department_id"],
            "site_id": subject["site_id"],
            "from_manager_id": subject["manager_id"],
            "created_at": case["created_at"],
        }
        return self.add(t.job_changes, **drawn | values)

    def proposal(self, case: Row, salary_cents: int, **values: Any) -> Row:
        """A proposed salary, from the case's effective day."""
        drawn = {
            "user_id": case["subject_id"],
            "salary_cents": salary_cents,
            "previous_cents": self.salary(self.state.get(users, case["subject_id"]))["salary_cents"],
            "effective_on": case["effective_on"],
            "case_id": case["id"],
        }
        return self.add(t.salaries, **drawn | values)

    def bank_account(self, case: Row, **values: Any) -> Row:
        """A pending account, entered by whoever created the case on the day that they did."""
        drawn = {
            "user_id": case["subject_id"],
            "bank_name": self.say("bank"),
            "account_number": self.account_number(),
            "case_id": case["id"],
            "entered_by_id": case["created_by_id"],
            "entered_on": case["created_at"][:10],
        }
        return self.add(t.bank_accounts, **drawn | values)

    def payment(self, case: Row, **values: Any) -> Row:
        """A claim paid in full as its case was resolved, in the next run. A leave payout needs `amount_cents`."""
        created_at = values.get("created_at") or self.ended(case)
        drawn = {
            "user_id": case["subject_id"],
            "case_id": case["id"],
            "kind": "claim" if service_of(self.state, case)["kind"] == "claim" else "leave_payout",
            "amount_cents": case["claimed_cents"],
            "pay_run_id": self.pay_run(case["subject_id"], created_at[:10])["id"],
            "created_by_id": self.overseer("HR Payroll", case["subject_id"]),
            "created_at": created_at,
        }
        return self.add(t.payments, **drawn | values)

    def pay_run(self, user_id: str, day: str | None = None, not_before: str = "") -> Row:
        """The run that a change made on that day, by default today, belongs in."""
        if run := next_pay_run(self.state, user_id, day or self.state.today, not_before):
            return run
        raise LookupError(f"No pay run is late enough for {not_before or day}. Choose an earlier day.")

    def health_record(self, case: Row, **values: Any) -> Row:
        """A condition and an adjustment that suits it. Give both from the case's `plot` to match its words."""
        plot = self.plot("Workplace adjustment", self.state.get(users, case["subject_id"]))
        created_at = values.get("created_at") or self.soon_after(case["created_at"], hours=48, before=self.ended(case))
        drawn = {
            "user_id": case["subject_id"],
            "case_id": case["id"],
            "condition": plot["condition"],
            "adjustment": plot["adjustment"],
            "review_on": clock.shift_day(created_at[:10], self.rng.choice((182, 273, 364))),
            "created_by_id": self.overseer("HR Workforce Admin", case["subject_id"]),
            "created_at": created_at,
        }
        return self.add(t.health_records, **drawn | values)

    def party(self, case: Row, user: Row, part: str) -> Row:
        return self.add(t.case_parties, case_id=case["id"], user_id=user["id"], part=part)

    def reader(self, case: Row, user: Row) -> Row:
        return self.add(t.case_readers, case_id=case["id"], user_id=user["id"])

    def invitation(self, case: Row, state: str = "sent", **values: Any) -> Row:
        """The service's survey, sent to the person whom the case was opened for as it was closed."""
        drawn = {
            "case_id": case["id"],
            "survey_id": service_of(self.state, case)["survey_id"] or self.pick(t.surveys, active=True)["id"],
            "user_id": case["opened_for_id"],
            "state": state,
            "created_at": case["closed_at"] or self.ended(case),
        }
        if state == "answered":
            drawn["score"] = score = values.get("score") or self.weighted({1: 1, 2: 1, 3: 3, 4: 8, 5: 7})
            drawn["comment"] = self.say("praise" if score > 3 else "grumble") if self.chance(0.4) else None
        return self.add(t.survey_invitations, **drawn | values)

    def article(self, service: Row | str, state: str = "published", **values: Any) -> Row:
        """A guide to a service, for everyone in every country unless `audience` or `country` says otherwise.

        One with a `replaces_id` takes that article's title and is newer, and leaves its state alone. Most services
        have a published guide already, so give a `title` and `body` for an article that a task turns on.
        """
        service = self._service(service)
        plan = words("services").get(service["name"]) or words("services")["General enquiry"]
        title, body = plan["guide"]
        if values.get("audience") == "hr":
            title, body = (self.say(topic, service=service["name"]) for topic in ("procedure_title", "procedure"))
        if country := values.get("country"):
            title, body = f"{title} ({country})", f"{body} {self.say('local_advice', country=country)}"
        elif state == "retired":
            body = self.say("outdated_advice")
        oldest, newest = {"published": (400, 190), "retired": (900, 420)}.get(state, (30, 3))
        earliest, latest = clock.shift(self.now, days=-oldest), clock.shift(self.now, days=-newest)
        if values.get("replaces_id"):
            old = self.state.get(t.articles, values["replaces_id"])
            title, earliest = old["title"], max(earliest, old["updated_at"])
        created_at = values.get("created_at") or self.between(earliest, latest)
        author_id = values.get("created_by_id") or self.clerk()["id"]
        drawn = {
            "title": title,
            "body": body,
            "state": state,
            "audience": "everyone",
            "service_id": service["id"],
            "created_by_id": author_id,
            "created_at": created_at,
        }
        if state in ("published", "retired"):
            at = values.get("published_at") or self.soon_after(created_at, hours=60)
            drawn |= {"published_by_id": self.overseer(CASE_REVIEW, author_id), "published_at": at, "updated_at": at}
        return self.add(t.articles, **drawn | values)
