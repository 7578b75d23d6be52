"""Makes accounts, with their locations, contacts, teams and partners."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from workfloor.scenarios.company.builder import words as directory_words
from workfloor.scenarios.csm.world.faults import words
from workfloor.scenarios.csm.world.people import PeopleBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import sites
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import lineage, primary_contact, responsible, subsidiaries
from workfloor.shared_state.csm.vocabulary import BILLING_DESK
from workfloor.shared_state.schema import Row

TEAM_GROUPS = {
    "account_manager": "Customer Account Management",
    "support_manager": "Customer Service Delivery",
    "billing_specialist": BILLING_DESK,
}
"""The group from which each responsibility for an account is filled."""


class AccountBuilder(PeopleBuilder):
    @cached_property
    def _homes(self) -> dict[str, Row]:
        return {}

    def account(self, parent: Row | None = None, **values: Any) -> Row:
        """A new account, with one location and a primary contact who is an admin, and no contract or asset.

        It is not key and not on hold. A top account has a full team, and a first word that no other account has. A
        subsidiary shares its parent's first word and site, and has no team of its own.
        """
        if values.get("parent_id"):
            parent = self.state.get(t.accounts, values["parent_id"])
        name = values.get("name") or self.account_name(parent, values.get("kind", "customer"))
        drawn = {
            "name": name,
            "domain": f"{re.sub('[^a-z0-9]+', '-', name.lower())}.example",
            "parent_id": parent and parent["id"],
            "site_id": parent["site_id"] if parent else self.site()["id"],
            "revenue_cents": self.rng.randint(800_000, 60_000_000),
        }
        account = self.add(t.accounts, **drawn | values)
        self._homes[account["id"]] = self.location(account)
        self.contact(account, is_primary=True)
        if not parent:
            for responsibility in TEAM_GROUPS:
                self.team_member(account, responsibility)
        return account

    def twin_account(self, of: Row, **values: Any) -> Row:
        """An unrelated top account, whose name is the other's with one more word."""
        name = self._unused_name(f"{of['name']} {word}" for word in words("names")["twins"])
        return self.account(None, **{"name": name} | values)

    def account_name(self, parent: Row | None = None, kind: str = "customer") -> str:
        """A name that no account has, for a top account or for a subsidiary of `parent`."""
        if parent:
            return self._unused_name(f"{parent['name'].split()[0]} {each}" for each in self.trade["subsidiaries"])
        while True:
            stem = self.rng.choice(words("names")["beginnings"]) + self.rng.choice(words("names")["endings"])
            if not self.state.value("SELECT 1 FROM csm_accounts WHERE name BETWEEN ?1 AND ?1 || '~'", stem):
                return f"{stem} {self.rng.choice(self.trade[f'{kind}s'])}"

    def primary(self, account: Row) -> Row:
        if contact := primary_contact(self.state, account["id"]):
            return contact
        raise LookupError(f"{account['name']} has no primary contact.")

    def first_location(self, account: Row) -> Row:
        """The location that the account was made with."""
        return self._homes.get(account["id"]) or self.state.find(t.locations, account_id=account["id"])[0]

    def location(self, account: Row, **values: Any) -> Row:
        """A new location, whose first word no other in the account's hierarchy has."""
        top = lineage(self.state, account["id"])[-1]
        known = self.state.find(t.locations, account_id=(top, *subsidiaries(self.state, top)))
        taken = {each["name"].split()[0] for each in known}
        place = self.rng.choice([each for each in words("names")["places"] if each not in taken])
        street = f"{place} {self.rng.choice(words('names')['streets'])}"
        drawn = {
            "account_id": account["id"],
            "name": f"{street} {self.rng.choice(self.trade['premises'])}",
            "address": f"{self.rng.randint(1, 240)} {street}, {self._town(account)}",
        }
        return self.add(t.locations, **drawn | values)

    def contact(self, account: Row, **values: Any) -> Row:
        """A new plain contact with an address in the account's domain, and a name that nobody else has.

        With `is_primary=True` they are an admin, and take the place of the account's primary contact.
        """
        if values.get("is_primary") and values.get("active", True):
            for former in self.state.find(t.contacts, account_id=account["id"], is_primary=True):
                self.edit(t.contacts, former, is_primary=False)
        dial = directory_words("places")["sites"][self._town(account)]["dial"]
        drawn = self._particulars(account, values) | {
            "phone": f"{dial} 555 {self.rng.randint(1000, 9999)}" if self.chance(0.75) else None,
            "is_admin": values.get("is_primary", False),
        }
        return self.add(t.contacts, **drawn | values)

    def registration(self, account: Row, *, outside: bool = False, **values: Any) -> Row:
        """A pending request to become a contact, from an address in the account's domain unless it is `outside`."""
        drawn = self._particulars(account, values)
        if outside:
            drawn["email"] = f"{drawn['email'].split('@')[0]}@{self.rng.choice(words('names')['webmail'])}"
        pending = values.get("state", "pending") == "pending"
        drawn["created_at"] = values.get("created_at") or self.ago(days=(0.1, 5) if pending else (5, 180))
        drawn["decided_at"] = None if pending else self.soon_after(drawn["created_at"], hours=72)
        return self.add(t.registrations, **drawn | values)

    def team_member(self, account: Row, responsibility: str, user: Row | None = None) -> Row:
        """Give the account its own team member, by default not the one that it had or inherited. Returns the user.

        A drawn account manager is an agent, and a drawn support manager a manager. Neither is in a group that works
        cases. A drawn billing specialist is on the billing desk.
        """
        if user is None:
            former_id = responsible(self.state, account["id"], responsibility)
            group = self.group(TEAM_GROUPS[responsibility])
            user = self.member(group["id"], other_than=former_id)
        post = {"account_id": account["id"], "responsibility": responsibility}
        if held := self.state.first(t.team_members, **post):
            self.edit(t.team_members, held, user_id=user["id"])
        else:
            self.add(t.team_members, **post, user_id=user["id"])
        return user

    def partnership(self, account: Row, partner: Row, **values: Any) -> Row:
        """By default it began over half a year ago, and has at least a month to run."""
        ends_on = values.get("ends_on") or self.day(30, 400)
        starts_on = clock.shift_day(min(ends_on, self.state.today), -self.rng.randint(200, 700))
        drawn = {"account_id": account["id"], "partner_id": partner["id"], "starts_on": starts_on, "ends_on": ends_on}
        return self.add(t.partnerships, **drawn | values)

    def handling_note(self, account: Row, text: str | None = None, **values: Any) -> Row:
        """By default it has not expired, and asks nothing of whoever logs a case."""
        expires_on = values.get("expires_on") or self.day(10, 200)
        latest = clock.shift(min(f"{expires_on}T00:00:00Z", self.now), days=-4)
        drawn = {
            "account_id": account["id"],
            "text": text or self.say("handling"),
            "expires_on": expires_on,
            "created_by_id": self._support_manager_id(account),
            "created_at": self.between(clock.shift(latest, days=-90), latest),
        }
        return self.add(t.handling_notes, **drawn | values)

    def _support_manager_id(self, account: Row) -> str:
        held = responsible(self.state, account["id"], "support_manager")
        return held or str(self.group(TEAM_GROUPS["support_manager"])["manager_id"])

    def _particulars(self, account: Row, values: Row) -> Row:
        name = values.get("name") or self.fresh_name()
        stem = name.lower().replace(" ", ".").replace("'", "")
        email = f"{stem}@{account['domain']}"
        while self.state.first(t.contacts, account_id=account["id"], email=email):
            email = f"{stem}{self.rng.randint(2, 99)}@{account['domain']}"
        title = self.rng.choice(self.trade["titles"])
        return {"account_id": account["id"], "name": name, "title": title, "email": email}

    def _town(self, account: Row) -> str:
        return str(self.state.get(sites, account["site_id"])["name"])

    def _unused_name(self, names: Iterable[str]) -> str:
        unused = [name for name in names if not self.state.first(t.accounts, name=name)]
        if not unused:
            raise LookupError("Every name of that form is taken. Give the account a name.")
        return self.rng.choice(unused)
