"""The one generator of service desk records, for a world's history and for whatever a task plants in it.

`Builder` gathers the methods of `company/planter.py` (ids and moments), `company/builder.py` (people),
`company/staff.py`, `estate.py`, `tickets.py`, `changes.py` and `incidents.py`, and adds requests and articles.
"""

from collections.abc import Sequence
from typing import Any, Literal

from workfloor.policies.itsm.requests import request_approvers
from workfloor.scenarios.itsm.world.faults import Fault, words
from workfloor.scenarios.itsm.world.incidents import IncidentBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import group_named
from workfloor.shared_state.itsm.vocabulary import DEVICE_KINDS
from workfloor.shared_state.schema import Row

__all__ = ["Builder", "Fault"]


class Builder(IncidentBuilder):
    """`Builder(state, rng)` picks and makes records in a built world.

    A maker takes any column as a keyword, draws the rest, adds the rows that go with the record, and returns it.
    Arguments named for a record (`ci`, `caller`) take rows, and those named for a column (`assignee_id`) take ids.
    """

    def catalog_item(self, kind: str | None = None, **equal: Any) -> Row:
        """An existing catalogue item that can be ordered."""
        return self.pick(t.catalog_items, "kind = coalesce(?, kind)", kind, **{"active": True} | equal)

    def software(self, licence: Row, **values: Any) -> Row:
        """A new catalogue item for a seat on a licence."""
        drawn = {
            "name": licence["name"],
            "description": self.say("software", name=licence["name"]),
            "kind": "software",
            "price_cents": licence["seat_cost_cents"],
            "fulfilment_group_id": group_named(self.state, words("catalogue")["fulfilled_by"]["software"])["id"],
            "licence_id": licence["id"],
        }
        return self.add(t.catalog_items, **drawn | values)

    def request(
        self,
        person: Row | None = None,
        items: Sequence[Row] = (),
        approvals: Literal["approved", "pending", "none"] = "approved",
        state: str = "open",
        **values: Any,
    ) -> Row:
        """A request for catalogue items, by default one accessory, with the approvals that the handbook asks for.

        In a `fulfilled` one the person has been given the devices, seats and access.
        """
        items = items or [self.catalog_item("accessory")]
        created_at = values.get("created_at") or self.ago(days=(0.1, 12) if state == "open" else (8, 180))
        person = person or self.anyone(created_at)
        closed_at = None if state == "open" else values.get("closed_at") or self.soon_after(created_at, hours=150)
        drawn = {
            "requested_for_id": person["id"],
            "justification": self.say(f"need_{items[0]['kind']}"),
            "state": state,
            "total_cents": sum(item["price_cents"] for item in items),
            "closed_at": closed_at,
            "created_by_id": (self.chance(0.2) and person["manager_id"]) or person["id"],
            "created_at": created_at,
            "updated_at": closed_at or created_at,
        }
        request = self.add(t.requests, **drawn | values)
        for item in items:
            self.add(
                t.request_items,
                request_id=request["id"],
                item_id=item["id"],
                price_cents=item["price_cents"],
                state="cancelled" if state == "rejected" else state,
                group_id=item["fulfilment_group_id"],
                ci_id=self._hand_over(item, person, request["closed_at"]) if state == "fulfilled" else None,
                closed_at=closed_at,
            )
        if approvals != "none":
            outcome = {"rejected": "rejected", "cancelled": "withdrawn"}.get(state, approvals)
            self._ask(request, request_approvers(self.state, self.policy, request), person["id"], outcome)
        return request

    def article(
        self,
        fault: Fault | None = None,
        state: str = "published",
        *,
        audience: str | None = None,
        replaces: Row | None = None,
        outdated: bool = False,
        **values: Any,
    ) -> Row:
        """An article on a fault, whose keyword is in the title. An `outdated` one gives older, poorer advice.

        The `audience` is `everyone` or `it_staff`: by default whoever meets that kind of fault. One that `replaces`
        another takes its title, service and knowledge base, and leaves its state alone.
        """
        fault = fault or self.fault(documented=False)
        kind, service = fault.kind, fault.service
        personal = kind in (*DEVICE_KINDS, "printer")
        audience = audience or ("everyone" if personal or kind == "application" else "it_staff")
        subject = words("knowledge")["subjects"][kind].format(service=service["name"])
        facts = {"it": subject, "phrase": fault.phrase, "cause": fault.root_cause, "fix": fault.fix}
        earliest = replaces["updated_at"] if replaces else clock.shift(self.now, days=-900 if outdated else -400)
        if state in ("draft", "in_review"):
            earliest = max(earliest, clock.shift(self.now, days=-40))
        latest = clock.shift(self.now, days=-420 if outdated and state in ("published", "retired") else -3)
        created_at = values.get("created_at") or self.between(earliest, latest)
        author_id = values.get("created_by_id") or self.member((fault.ci or service)["support_group_id"])["id"]
        drawn = {
            "title": self.say("article_title", **facts),
            "body": self.say(
                "article_outdated" if outdated else f"article_{audience}", workaround=fault.workaround, **facts
            ),
            "state": state,
            "knowledge_base_id": self.pick(t.knowledge_bases, audience=audience)["id"],
            "service_id": service["id"],
            "created_by_id": author_id,
            "created_at": created_at,
        }
        if replaces:
            drawn |= {name: replaces[name] for name in ("title", "service_id", "knowledge_base_id")}
            drawn["replaces_id"] = replaces["id"]
        if state in ("published", "retired"):
            drawn["published_by_id"] = self.pick(groups, "kind = 'support' AND manager_id != ?", author_id)[
                "manager_id"
            ]
            drawn["published_at"] = drawn["updated_at"] = values.get("published_at") or self.soon_after(
                created_at, hours=60
            )
        return self.add(t.articles, **drawn | values)

    def feedback(self, article: Row, helpful: bool = True, **values: Any) -> Row:
        """A reader's verdict on an article, not yet addressed."""
        since = max(article["published_at"] or article["created_at"], clock.shift(self.now, days=-180))
        created_at = values.get("created_at") or self.between(since, self.now)
        public = self.state.get(t.knowledge_bases, article["knowledge_base_id"])["audience"] == "everyone"
        reader = self.anyone(created_at) if public else self.member(self.support_group()["id"])
        drawn = {
            "article_id": article["id"],
            "helpful": helpful,
            "comment": self.say("helpful" if helpful else "unhelpful") if not helpful or self.chance(0.4) else None,
            "created_by_id": reader["id"],
            "created_at": created_at,
        }
        return self.add(t.article_feedback, **drawn | values)

    def _hand_over(self, item: Row, person: Row, at: str) -> str | None:
        """Give a person what an item stands for, unless they have it. Returns the id of the device, if it is one."""
        if item["access_group_id"]:
            self.join(self.state.get(groups, item["access_group_id"]), person)
        if item["licence_id"] and not self.state.first(
            t.licence_seats, licence_id=item["licence_id"], user_id=person["id"]
        ):
            self.seat(self.state.get(t.licences, item["licence_id"]), person, created_at=at)
        if not item["model"]:
            return None
        if held := self.state.first(t.cis, holder_id=person["id"], model=item["model"]):
            return str(held["id"])
        kind = next(
            (each["kind"] for each in words("catalogue")["devices"] if each["model"] == item["model"]), "laptop"
        )
        laptops = self.state.find(t.cis, holder_id=person["id"], kind="laptop")
        if kind == "laptop" and len(laptops) >= self.policy.laptop_limit:
            self.edit(t.cis, laptops[0], holder_id=None, status="in_stock")
        return str(self.device(kind, person, model=item["model"], updated_at=at)["id"])
