"""Picks and makes people."""

import random
from functools import cached_property
from typing import Any

from workfloor.scenarios.company.firms import FIRMS, Firm
from workfloor.scenarios.company.planter import UNDATED_NUMBERS, Planter, read_words
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import delegations, departments, group_members, groups, sites, users
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

IT_DEPARTMENT = "Information Technology"
SETTLED_DAYS = 200
"""All but a few new starters have been here for this long, which is longer than any ticket history."""

AT_WORK = "active AND coalesce(away_until, '') < ?"
TEAM_LEAD = f"title LIKE '% Manager' AND department_id IN (SELECT id FROM departments WHERE name != '{IT_DEPARTMENT}')"


def words(name: str) -> dict[str, Any]:
    return read_words(__file__, name)


class DirectoryBuilder(Planter):
    """Pickers return existing rows, and never the same person twice. Makers take any column as a keyword."""

    ORDINARY = """
        NOT vip AND +employment = 'employee'
        AND NOT EXISTS (SELECT 1 FROM role_assignments WHERE user_id = users.id)
        AND NOT EXISTS (SELECT 1 FROM users AS report WHERE report.manager_id = users.id)
        AND NOT EXISTS (SELECT 1 FROM groups WHERE groups.manager_id = users.id)
        AND NOT EXISTS (SELECT 1 FROM delegations WHERE user_id IN (users.id, users.manager_id))
        AND NOT EXISTS (SELECT 1 FROM delegations WHERE delegate_id = users.id)
    """

    def __init__(self, state: State, rng: random.Random) -> None:
        super().__init__(state, rng)
        self._cast: set[str] = set()
        """The people whom the caller has picked or made. No maker gives them a part unasked, if it can help it."""
        self._extras: set[str] = set()
        """The people whom makers have drawn. Pickers pass over them, if they can."""

    @cached_property
    def firm(self) -> Firm:
        return FIRMS[self.state.meta("firm")]

    def site(self, other_than: str | None = None) -> Row:
        """Any site, but for the one whose id is given."""
        return self.pick(sites, "id IS NOT ?", other_than)

    def employee(self, **equal: Any) -> Row:
        """An ordinary person with these values, such as `site_id=`.

        They are at work, long settled and uniquely named; no VIP, contractor or IT staff; in charge of nobody and
        nothing. Neither they nor their manager has a delegation.
        """
        settled = clock.shift_day(self.state.today, -SETTLED_DAYS)
        where = f"{AT_WORK} AND started_on <= ? AND manager_id IS NOT NULL"
        return self._cast_one(self.keys(users, where, self.state.today, settled, **equal), self.ORDINARY)

    def anyone(self, at: str | None = None, site_id: str | None = None) -> Row:
        """A bystander who was with the company at that moment and still is. Unlike a picker's, they may recur."""
        # Walking on from a random id costs one step, and makes some people turn up more often than others.
        sql = "SELECT id FROM users WHERE id >= ? AND active AND started_on < ? AND +site_id = coalesce(?, +site_id)"
        for _ in range(200):
            start = users.id(self.rng.randint(*UNDATED_NUMBERS))
            key = self.state.value(f"{sql} ORDER BY id LIMIT 1", start, (at or self.now)[:10], site_id)
            if key and key not in self._cast:
                self._extras.add(key)
                return self.state.get(users, key)
        raise LookupError("Everyone who fits has been picked.")

    def member(self, group_id: str, other_than: str | None = None) -> Row:
        """A bystander from a group who is at work. Unlike a picker's, they may recur."""
        where = f"id IN (SELECT user_id FROM group_members WHERE group_id = ?) AND id IS NOT ? AND {AT_WORK}"
        keys = self.keys(users, where, group_id, other_than, self.state.today)
        if not keys:
            return self.state.get(users, self.state.get(groups, group_id)["manager_id"])
        key = self.rng.choice([each for each in keys if each not in self._cast] or keys)
        self._extras.add(key)
        return self.state.get(users, key)

    def person(self, **values: Any) -> Row:
        """A new user with a fresh, unique name, under a team lead and in their department's team group.

        Give `active=False` for a leaver, `away_until=` for someone away, and `manager_id=` or `department_id=` to
        place them.
        """
        if values.get("manager_id"):
            manager = self.state.get(users, values["manager_id"])
        elif "department_id" in values:
            manager = self.pick(users, "title LIKE '% Manager' AND active", department_id=values["department_id"])
        else:
            manager = self.pick(users, f"{TEAM_LEAD} AND active AND id NOT IN (SELECT user_id FROM delegations)")
        department = self.state.get(departments, values.get("department_id") or manager["department_id"])
        drawn = {
            "title": self._title(department, manager),
            "department_id": department["id"],
            "manager_id": manager["id"],
            "site_id": manager["site_id"] if self.chance(0.6) else self.site()["id"],
        }
        person = self.user(**drawn | values)
        if person["active"] and (team := self.state.first(groups, name=f"{department['name']} Team")):
            self.join(team, person)
        self._cast.add(person["id"])
        return person

    def namesake(self, of: Row, **values: Any) -> Row:
        """A new user with the same full name as another, by default in another department and at another site."""
        if "manager_id" not in values and "department_id" not in values:
            lead = self.pick(users, f"{TEAM_LEAD} AND active AND department_id != ?", of["department_id"])
            values["manager_id"] = lead["id"]
        return self.person(**{"name": of["name"], "site_id": self.site(other_than=of["site_id"])["id"]} | values)

    def user(self, *, site_id: str, **values: Any) -> Row:
        """A bare user row, for which the title and department must be given. `person` is usually what is wanted."""
        name = values.get("name") or self.fresh_name()
        dial = words("places")["sites"][self.state.get(sites, site_id)["name"]]["dial"]
        drawn = {
            "name": name,
            "email": self._fresh_email(name),
            "site_id": site_id,
            "started_on": self.day(-4000, -SETTLED_DAYS),
            "left_on": None if values.get("active", True) else self.day(-170, -5),
            "work_phone": f"{dial} 555 {self.rng.randint(1000, 4999)}",
            "home_phone": f"{dial} 555 {self.rng.randint(5000, 9999)}" if self.chance(0.8) else None,
        }
        return self.add(users, **drawn | values)

    def fresh_name(self) -> str:
        """A full name that nobody in the company has."""
        names = words("names")
        while True:
            name = f"{self.rng.choice(names['given'])} {self.rng.choice(names['family'])}"
            if not self.state.value("SELECT 1 FROM users WHERE name = ?", name):
                return name

    def join(self, group: Row, user: Row) -> Row:
        """The user's membership of the group, made if they have none."""
        pair = {"group_id": group["id"], "user_id": user["id"]}
        return self.state.first(group_members, **pair) or self.add(group_members, **pair)

    def delegation(self, user: Row, delegate: Row | None = None, **values: Any) -> Row:
        """Hand a person's approvals over, by default to a team lead and for a period that covers today."""
        if delegate is None:
            free = "id NOT IN (SELECT user_id FROM delegations)"
            delegate = self._cast_one(
                self.keys(users, f"{TEAM_LEAD} AND {AT_WORK} AND {free} AND id != ?", self.state.today, user["id"])
            )
        if "ends_on" in values:
            starts_on = clock.shift_day(min(values["ends_on"], self.state.today), -self.rng.randint(3, 12))
        else:
            starts_on = values.get("starts_on") or self.day(-9, -1)
        ends_on = clock.shift_day(max(starts_on, self.state.today), self.rng.randint(2, 12))
        drawn = {"user_id": user["id"], "delegate_id": delegate["id"], "starts_on": starts_on, "ends_on": ends_on}
        return self.add(delegations, **drawn | values)

    def _cast_one(self, keys: list[str], condition: str = "1") -> Row:
        """One of these people, uniquely named and not picked before."""
        bearers = "SELECT count(*) FROM users AS same WHERE same.name = users.name"
        fits = f"SELECT ({bearers}) FROM users WHERE id = ? AND {condition}"
        fresh = [key for key in keys if key not in self._cast]
        for candidates in ([key for key in fresh if key not in self._extras], fresh):
            while candidates:
                key = candidates.pop(self.rng.randrange(len(candidates)))
                if self.state.value(fits, key) == 1:
                    self._cast.add(key)
                    return self.state.get(users, key)
        raise LookupError("Nobody who fits is left to pick.")

    def _title(self, department: Row, manager: Row) -> str:
        plan = words("organisation")["departments"][department["name"]]
        area = manager["title"].removesuffix(" Manager")
        if area not in plan["areas"]:
            area = self.rng.choice(plan["areas"])
        return f"{'Senior ' if self.chance(0.25) else ''}{area} {self.rng.choice(plan['jobs'])}"

    def _fresh_email(self, name: str) -> str:
        stem = name.lower().replace(" ", ".").replace("'", "")
        address = f"{stem}@{self.firm.domain}"
        while self.state.value("SELECT 1 FROM users WHERE email = ?", address):
            address = f"{stem}{self.rng.randint(2, 99)}@{self.firm.domain}"
        return address
