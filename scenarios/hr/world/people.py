"""Picks and makes people with their HR files, and HR's own staff and queues."""

import json
import string
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from workfloor.policies.hr.dues import entitlement
from workfloor.policies.hr.values import HrValues
from workfloor.scenarios.company.builder import AT_WORK, IT_DEPARTMENT, TEAM_LEAD
from workfloor.scenarios.company.builder import words as company_words
from workfloor.scenarios.company.planter import read_words
from workfloor.scenarios.company.staff import WorkBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import assigned_role, group_named
from workfloor.shared_state.company.tables import departments, groups, sites, users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import leave_type
from workfloor.shared_state.hr.vocabulary import OPEN_CASE, SERVICE_CENTRE
from workfloor.shared_state.schema import Row

HR_DEPARTMENT = "Human Resources"
CASE_REVIEW = "HR Case Review"
HUNDRED_DOLLARS = 10_000
VETERAN_DAYS = 800
"""Someone who has been here this long meets every condition of service, and is due a rise."""

_OUTSIDE_HR = f"department_id NOT IN (SELECT id FROM departments WHERE name = '{HR_DEPARTMENT}')"
_UNTROUBLED = f"""
    AND NOT EXISTS (SELECT 1 FROM hr_profiles WHERE user_id = users.id AND +last_day_on IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM hr_cases WHERE subject_id = users.id AND +state IN {OPEN_CASE})
"""


def words(name: str) -> dict[str, Any]:
    return read_words(__file__, name)


class PeopleBuilder(WorkBuilder):
    SERVER = "hr"
    PROSE_BESIDE = __file__

    @cached_property
    def policy(self) -> HrValues:
        return HrValues(**json.loads(self.state.policy)["hr"])

    @property
    def year(self) -> int:
        return int(self.state.today[:4])

    def workday(self, earliest: int, latest: int) -> str:
        """A Monday-to-Friday day so many days from today. It may be a holiday somewhere."""
        days = (clock.shift_day(self.state.today, offset) for offset in range(earliest, latest + 1))
        if weekdays := [day for day in days if clock.parse(day).weekday() < 5]:
            return self.rng.choice(weekdays)
        raise LookupError(f"No weekday is {earliest} to {latest} days from today. Widen the range.")

    def during(self, day: str) -> str:
        """A moment in that day's office hours, or now if that is still to come."""
        return min(f"{day}T{self.rng.randint(8, 16):02}:{self.rng.randrange(60):02}:00Z", self.now)

    def employee(self, **equal: Any) -> Row:
        """An ordinary existing person, as the directory picks them, of over two years' service.

        They are not leaving and have no open case, but may have leave, dependants and documents. `person` has none.
        """
        veteran = clock.shift_day(self.state.today, -VETERAN_DAYS)
        where = f"{AT_WORK} AND started_on <= ? AND manager_id IS NOT NULL"
        return self._cast_one(self.keys(users, where, self.state.today, veteran, **equal), self.ORDINARY + _UNTROUBLED)

    def person(self, *, profile: Row | None = None, **values: Any) -> Row:
        """A new user with an `hr_file` and nothing else. `profile={...}` sets columns of the profile.

        By default they work five days, have over two years' service, and are under an existing team lead outside HR
        who has no delegation and has not been picked. A given manager who has no role becomes a line manager.
        """
        if not values.get("manager_id"):
            values["manager_id"] = self._free_lead(values.get("department_id"))
        person = super().person(**{"started_on": self.day(-4000, -VETERAN_DAYS)} | values)
        if person["active"] and not assigned_role(self.state, person["manager_id"], self.SERVER):
            self.grant(self.state.get(users, person["manager_id"]), "line_manager")
        self.hr_file(person, **profile or {})
        return person

    def namesake(self, of: Row, **values: Any) -> Row:
        """A `person` with the same full name as another, by default in another department and at another site."""
        if "manager_id" not in values and "department_id" not in values:
            values["manager_id"] = self._free_lead(None, outside=of["department_id"])
        return super().namesake(of, **values)

    def lead(self, **values: Any) -> Row:
        """A new line manager with no reports, directly under the head of a department that has no leave freeze."""
        if values.get("manager_id"):
            values.setdefault("department_id", self.state.get(users, values["manager_id"])["department_id"])
        if "department_id" in values:
            department = self.state.get(departments, values["department_id"])
        else:
            where = "name NOT IN (?, ?, 'Executive Office') AND id NOT IN (SELECT department_id FROM hr_leave_freezes)"
            department = self.pick(departments, where, HR_DEPARTMENT, IT_DEPARTMENT)
        area = self.rng.choice(company_words("organisation")["departments"][department["name"]]["areas"])
        drawn = {"title": f"{area} Manager", "manager_id": department["head_id"], "site_id": self.site()["id"]}
        lead = self.person(**drawn | values)
        if lead["active"]:
            self.grant(lead, "line_manager")
        return lead

    def reports(self, lead: Row, count: int, **values: Any) -> list[Row]:
        """So many new people under a line manager. Their sites vary unless `site_id` is given."""
        return [self.person(manager_id=lead["id"], **values) for _ in range(count)]

    def hr_file(self, user: Row, **values: Any) -> Row:
        """Give a bare user a profile with these values, and return it.

        With it come personal details, a bank account, a tax record, an employee's annual balance for this year, and a
        salary in whole hundreds of dollars, low in its band, that dates from 600 days ago or more, or from their start.
        """
        drawn = {
            "user_id": user["id"],
            "grade_id": self._grade_id(user),
            "work_location": self.weighted({"office": 4, "hybrid": 5, "remote": 1}),
            "probation_ends_on": clock.shift_day(user["started_on"], self.policy.probation_days),
            "last_day_on": user["left_on"],
        }
        profile = self.add(t.profiles, **drawn | values)
        self._private_records(user)
        grade = self.state.get(t.grades, profile["grade_id"])
        steps = (grade["band_max_cents"] - grade["band_min_cents"]) // HUNDRED_DOLLARS
        self.add(
            t.salaries,
            user_id=user["id"],
            salary_cents=grade["band_min_cents"] + self.rng.randint(steps // 10, steps // 2) * HUNDRED_DOLLARS,
            effective_on=max(user["started_on"], f"{self.day(-760, -600)[:8]}01"),
            state="current",
        )
        if user["employment"] == "employee":
            year = int((user["left_on"] or max(user["started_on"], self.state.today))[:4])
            self._new_balance(user, "annual", year)
        return profile

    def profile(self, user: Row) -> Row:
        return self.state.find(t.profiles, user_id=user["id"])[0]

    def salary(self, user: Row) -> Row:
        """The person's current salary record."""
        if salary := queries.current_salary(self.state, user["id"]):
            return salary
        raise LookupError(f"{user['name']} has no current salary. Give them an `hr_file`.")

    def set_salary(self, user: Row, **values: Any) -> Row:
        return self.edit(t.salaries, self.salary(user), **values)

    def account_number(self) -> str:
        letters = self.rng.choice(words("prose")["account_letters"])
        return " ".join(
            [f"{letters}{self.rng.randint(10, 99)}", *(str(self.rng.randint(1000, 9999)) for _ in range(3))]
        )

    def tax_number(self) -> str:
        return "-".join(str(self.rng.randint(100, 999)) for _ in range(3)) + self.rng.choice(string.ascii_uppercase)

    def address(self, user: Row) -> str:
        """A home address in the town where the person works."""
        town = self.state.get(sites, user["site_id"])["name"]
        return f"{self.rng.randint(1, 180)} {self.say('street')} {self.say('street_kind')}, {town}"

    def phone(self, user: Row) -> str:
        """A private number in the town where the person works."""
        dial = company_words("places")["sites"][self.state.get(sites, user["site_id"])["name"]]["dial"]
        return f"{dial} 555 {self.rng.randint(5000, 9999)}"

    def relative_name(self, user: Row) -> str:
        """A name with the person's surname that no colleague has, nor any of their dependants or contacts."""
        tables = (t.dependants, t.emergency_contacts)
        taken = {each["name"] for table in tables for each in self.state.find(table, user_id=user["id"])}
        while True:
            name = f"{self.rng.choice(company_words('names')['given'])} {user['name'].split()[-1]}"
            if name not in taken and not self.state.value("SELECT 1 FROM users WHERE name = ?", name):
                return name

    def hr_group(self, name: str) -> Row:
        return group_named(self.state, name)

    def new_staff(self, role: str = "agent", *teams: Row, skills: Iterable[Row | None] = (), **values: Any) -> Row:
        """A new member of HR with a role, in these groups, with these skills (None is ignored) and no work."""
        department_id = self.state.find(departments, name=HR_DEPARTMENT)[0]["id"]
        person = self.person(**{"department_id": department_id} | values)
        self.grant(person, role)
        for team in teams:
            self.join(team, person)
        for skill in skills:
            if skill:
                self.give_skill(person, skill)
        return person

    def new_hr_group(self, manager: Row | None = None, **values: Any) -> Row:
        """An empty queue that escalates to HR Case Review. No rule routes to it until `routing_rule` makes one.

        Its only member is its manager: by default a new HR manager with no skills.
        """
        names = [name for name in words("prose")["queue"] if not self.state.first(groups, name=name)]
        name = values.pop("name", None) or self.rng.choice(names)
        description = values.pop("description", None) or self.say("queue_description")
        group = self.team(name, description, manager or self.new_staff("manager"), **values)
        self.add(t.escalation_paths, from_group_id=group["id"], to_group_id=self.hr_group(CASE_REVIEW)["id"])
        return group

    def give_skill(self, user: Row, skill: Row) -> Row:
        pair = {"user_id": user["id"], "skill_id": skill["id"]}
        return self.state.first(t.user_skills, **pair) or self.add(t.user_skills, **pair)

    def clerk(self, other_than: str | None = None) -> Row:
        """A bystander from the Service Centre who is at work."""
        return self.member(self.hr_group(SERVICE_CENTRE)["id"], other_than)

    def overseer(self, group_name: str, interested: str) -> str:
        """The id of a group's manager, or of another HR manager if it is the one who has an interest."""
        managers = (self.hr_group(name)["manager_id"] for name in (group_name, CASE_REVIEW, SERVICE_CENTRE))
        return str(next(each for each in managers if each != interested))

    def _free_lead(self, department_id: str | None, outside: str | None = None) -> str:
        if department_id:
            keys = self.keys(users, "title LIKE '% Manager' AND active", department_id=department_id)
        else:
            keys = self.keys(users, f"{TEAM_LEAD} AND active AND {_OUTSIDE_HR} AND department_id IS NOT ?", outside)
        busy = self._cast | {each["user_id"] for each in self.state.query("SELECT user_id FROM delegations")}
        return self.rng.choice([key for key in keys if key not in busy] or keys)

    def _grade_id(self, user: Row) -> str:
        if self.state.get(departments, user["department_id"])["head_id"] == user["id"]:
            name = "G6"
        elif user["title"].endswith(" Manager"):
            name = self.rng.choice(("G4", "G5"))
        else:
            name = "G3" if user["title"].startswith("Senior ") else self.rng.choice(("G1", "G2", "G2"))
        return str(self.state.find(t.grades, name=name)[0]["id"])

    def _private_records(self, user: Row) -> None:
        handle = user["name"].lower().replace("'", "").replace(" ", self.rng.choice(("", ".", "_")))
        self.add(
            t.personal_details,
            user_id=user["id"],
            home_address=self.address(user),
            personal_email=f"{handle}{self.rng.randint(1, 99)}@{self.say('mail_domain')}",
            born_on=clock.shift_day(user["started_on"], -self.rng.randint(21 * 365, 48 * 365)),
        )
        self.add(
            t.bank_accounts,
            user_id=user["id"],
            bank_name=self.say("bank"),
            account_number=self.account_number(),
            state="current",
            entered_by_id=user["id"],
            entered_on=min(user["started_on"], self.state.today),
        )
        status = self.weighted({"single": 5, "joint": 4, "head_of_household": 1})
        self.add(t.tax_records, user_id=user["id"], tax_number=self.tax_number(), filing_status=status)

    def _new_balance(self, user: Row, kind: str, year: int) -> Row:
        if kind == "annual":
            days = entitlement(self.policy, user["started_on"], year, four_days=bool(self.profile(user)["rest_day"]))
        else:
            days = words("catalogue")["study_days"]
        type_id = leave_type(self.state, kind)["id"]
        return self.add(
            t.leave_balances, user_id=user["id"], type_id=type_id, year=year, entitled_days=days, available_days=days
        )
