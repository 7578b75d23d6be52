"""The one generator of customer service records, for a world's history and for whatever a task plants in it.

`Builder` gathers the methods of `company/staff.py`, `people.py`, `accounts.py`, `cover.py`, `notes.py`, `cases.py` and
`remedies.py`, and adds interactions, escalations, surveys and articles.
"""

from typing import Any

from workfloor.scenarios.csm.world.faults import Fault
from workfloor.scenarios.csm.world.remedies import RemedyBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE
from workfloor.shared_state.schema import Row

__all__ = ["Builder", "Fault"]

_DAYS_OLD = {"draft": (1, 20), "in_review": (1, 20), "published": (8, 150), "retired": (160, 195)}


class Builder(RemedyBuilder):
    """`Builder(state, rng)` picks and makes records in a built world.

    A maker takes any column as a keyword, draws the rest, adds the rows that go with the record, and returns it.
    Arguments named for a record (`asset`, `contact`) take rows, and those named for a column (`assignee_id`) take ids.
    """

    def interaction(self, contact: Row, assignee: Row, text: str, **values: Any) -> Row:
        """An open interaction from the last few hours."""
        created_at = values.get("created_at") or self.ago(hours=(0.2, 5))
        drawn = {
            "channel": self.weighted({"phone": 3, "email": 4, "chat": 2}),
            "contact_id": contact["id"],
            "text": text,
            "assignee_id": assignee["id"],
            "closed_at": self.soon_after(created_at, hours=1) if values.get("state") == "closed" else None,
            "created_at": created_at,
        }
        return self.add(t.interactions, **drawn | values)

    def escalation(self, record: Row, **values: Any) -> Row:
        """An open escalation of a case or an account, whose owner is the handbook's and has been notified.

        A case's reason is the first ground that it shows, or else `inactivity`. Its priority is left alone.
        """
        if t.accounts.owns(record["id"]):
            drawn, since, ended = self._at_risk(record)
        else:
            drawn, since, ended = self._grounds(self.state.get(t.cases, record["id"]))
        drawn |= {"record_id": record["id"], "created_at": self.soon_after(since, hours=8, before=ended)}
        drawn["justification"] = self.say(f"escalated_{(drawn | values)['reason']}")
        if values.get("state") == "closed":
            drawn |= {"close_notes": self.say("escalation_closed"), "closed_at": self.soon_after(ended, hours=24)}
        escalation = self.add(t.escalations, **drawn | values)
        owner_id, sender_id = escalation["owner_id"], escalation["created_by_id"]
        if owner_id != sender_id:
            self.notification(record, owner_id, "escalation", sender_id, escalation["created_at"])
        return escalation

    def survey(self, case: Row, score: int, **values: Any) -> Row:
        """The contact's verdict on a resolved or closed case."""
        drawn = {
            "case_id": case["id"],
            "score": score,
            "comment": self.say("survey_good" if score > 3 else "survey_poor") if self.chance(0.5) else None,
            "created_by_id": case["contact_id"],
            "created_at": self.soon_after(case["resolved_at"], hours=72),
        }
        return self.add(t.surveys, **drawn | values)

    def article(self, product: Row, fault: Fault | None = None, **values: Any) -> Row:
        """A published article for customers, with the fault's keyword in its title and the fix in its body.

        Its writer is in the product's group, and a manager published it. A `retired` one is older, and has poorer
        advice. One with `replaces_id` is newer than the other, whose state it leaves alone.
        """
        fault, state = fault or self.fault(), values.get("state", "published")
        facts = {"product": product["name"], "phrase": fault.phrase, "summary": fault.summary, "fix": fault.fix}
        created_at = values.get("created_at") or self.ago(days=_DAYS_OLD[state])
        if values.get("replaces_id") and "created_at" not in values:
            old = self.state.get(t.articles, values["replaces_id"])
            created_at = max(created_at, self.soon_after(old["updated_at"], hours=96))
        author_id = values.get("created_by_id") or self.member(product["support_group_id"])["id"]
        audience = values.get("audience", "customers")
        drawn = {
            "title": self.say("article_title", **facts),
            "body": self.say("article_retired" if state == "retired" else f"article_{audience}", **facts),
            "state": state,
            "audience": audience,
            "product_id": product["id"],
            "created_by_id": author_id,
            "created_at": created_at,
        }
        if state in ("published", "retired"):
            managers = (self.support_group(product)["manager_id"], self.group(FRONT_LINE)["manager_id"])
            published_at = values.get("published_at") or self.soon_after(created_at, hours=60)
            drawn |= {"published_at": published_at, "updated_at": published_at}
            drawn["published_by_id"] = next(each for each in managers if each != author_id)
        return self.add(t.articles, **drawn | values)

    def article_link(self, case: Row, article: Row) -> Row:
        return self.add(t.article_links, case_id=case["id"], article_id=article["id"])

    def _grounds(self, case: Row) -> tuple[Row, str, str]:
        """The values of a case's escalation, and the moments between which it could have been raised."""
        ended = self.ended(case)
        missed = [
            sla["due_at"]
            for sla in self.state.find(t.case_slas, case_id=case["id"])
            if sla["due_at"] < (sla["stopped_at"] or sla["paused_at"] or self.now)
        ]
        if missed:
            reason, since = "sla_breach", min(missed)
        elif case["reopen_count"] >= self.policy.escalate_reopens:
            reason, since = "reopened", self.between(case["responded_at"] or case["created_at"], ended)
        else:
            last_word = case["responded_at"] or case["created_at"]
            reason, since = "inactivity", clock.shift(last_word, days=self.policy.escalate_idle_days)
        owner_id = self.state.get(groups, case["group_id"])["manager_id"]
        drawn = {"reason": reason, "owner_id": owner_id, "created_by_id": self.worker(case)["id"]}
        return drawn, since if since < ended else self.between(case["created_at"], ended), ended

    def _at_risk(self, account: Row) -> tuple[Row, str, str]:
        """The same for an account, whose escalation comes after those of its cases."""
        case_ids = tuple(self.keys(t.cases, account_id=account["id"]))
        raised = [each["created_at"] for each in self.state.find(t.escalations, record_id=case_ids)]
        drawn = {
            "reason": "account_at_risk",
            "owner_id": self._support_manager_id(account),
            "created_by_id": self.group(FRONT_LINE)["manager_id"],
        }
        return drawn, max(raised, default=self.ago(days=(1, 3))), self.now
