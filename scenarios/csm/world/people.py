"""Picks and makes the people who serve customers."""

import json
from functools import cached_property
from typing import Any

from workfloor.policies.csm.values import CsmValues
from workfloor.scenarios.company.builder import AT_WORK
from workfloor.scenarios.company.staff import WorkBuilder
from workfloor.scenarios.csm.world.faults import words
from workfloor.shared_state.company.queries import group_named
from workfloor.shared_state.company.tables import departments, groups, users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import DEPARTMENT, FIELD_SUPPORT, FRONT_LINE
from workfloor.shared_state.schema import Row


def support_group_name(product_range: str) -> str:
    return f"{product_range} Product Support"


class PeopleBuilder(WorkBuilder):
    SERVER = "csm"
    PROSE_BESIDE = __file__

    @cached_property
    def policy(self) -> CsmValues:
        return CsmValues(**json.loads(self.state.policy)["csm"])

    @cached_property
    def trade(self) -> dict[str, Any]:
        """The firm's part of `trades.toml`."""
        return dict(words("trades")[self.firm.key])

    def group(self, name: str) -> Row:
        return group_named(self.state, name)

    def support_group(self, product: Row) -> Row:
        return self.state.get(groups, product["support_group_id"])

    def agent(self, group: Row | None = None) -> Row:
        """An agent of the group, by default the front line, who is at work, uniquely named and in no other of ours.

        They may have work from the history. A group has at least five to pick.
        """
        return self.staff("agent", group or self.group(FRONT_LINE))

    def manager(self, group: Row | None = None) -> Row:
        """The manager of the group, by default of any product's. They are at work and have no delegation."""
        group = group or self.group(support_group_name(self.rng.choice(list(self.trade["ranges"]))))
        return self._cast_as_is(group["manager_id"])

    def admin(self) -> Row:
        """One of the two admins, who are in no group that works cases."""
        return self.staff("admin")

    def head(self) -> Row:
        """The head of Customer Service, who has the manager role, and manages no group that works cases."""
        return self._cast_as_is(self.state.find(departments, name=DEPARTMENT)[0]["head_id"])

    def new_agent(self, *member_of: Row, role: str = "agent", **values: Any) -> Row:
        """A new person in these groups, who reports to the first one's manager. No maker gives them work unasked."""
        lead_id = (member_of[0] if member_of else self.group(FRONT_LINE))["manager_id"]
        person = self.person(**{"manager_id": lead_id} | values)
        self.grant(person, role)
        for group in member_of:
            self.join(group, person)
        return person

    def technician(self, site_id: str, **values: Any) -> Row:
        """A new member of field support, based at the site, with an empty diary."""
        return self.new_agent(self.group(FIELD_SUPPORT), site_id=site_id, **values)

    def member(self, group_id: str, other_than: str | None = None) -> Row:
        """A bystander from a group who is at work. Its manager, who approves and is alerted, is the last resort."""
        manager_id = self.state.get(groups, group_id)["manager_id"]
        where = f"id IN (SELECT user_id FROM group_members WHERE group_id = ?) AND id NOT IN (?, ?) AND {AT_WORK}"
        keys = self.keys(users, where, group_id, manager_id, other_than or manager_id, self.state.today)
        key = self.rng.choice([each for each in keys if each not in self._cast] or keys or [manager_id])
        self._extras.add(key)
        return self.state.get(users, key)

    def fresh_name(self) -> str:
        """A full name that no user and no contact has."""
        while True:
            name = super().fresh_name()
            if not self.state.first(t.contacts, name=name):
                return name

    def _cast_as_is(self, user_id: str) -> Row:
        self._cast.add(user_id)
        return self.state.get(users, user_id)
