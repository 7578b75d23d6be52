"""Seeds a company's sites, departments, people and groups."""

import random
from datetime import date, timedelta
from typing import Any

from workfloor.scenarios.company.builder import IT_DEPARTMENT, TEAM_LEAD, DirectoryBuilder, words
from workfloor.shared_state.company.tables import departments, groups, holidays, sites, users
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

_YEARS = (2025, 2026, 2027)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_VETERAN = (-5000, -1100)


def seed_directory(state: State, rng: random.Random) -> None:
    build = DirectoryBuilder(state, rng)
    head_office, *_ = (_site(build, name) for name in build.firm.sites)
    office = _department(build, "Executive Office")
    chief = _head(build, office, "Chief Executive", None, head_office)
    for name, plan in words("organisation")["departments"].items():
        department = office if name == office["name"] else _department(build, name)
        head = chief if department is office else _head(build, department, plan["head"], chief["id"], head_office)
        for area in plan["areas"]:
            _team(build, head, area, plan["team_size"], in_it=name == IT_DEPARTMENT)

    # A new builder has cast nobody, so it may pick any of the people made above.
    build = DirectoryBuilder(state, rng)
    _comings_and_goings(build)
    _access_groups(build)
    _delegations(build)


def _site(build: DirectoryBuilder, name: str) -> Row:
    place = words("places")["sites"][name]
    opens = build.rng.choice((8, 9))
    site = build.add(
        sites,
        name=name,
        country=place["country"],
        time_zone=place["time_zone"],
        opens_hour=opens,
        closes_hour=build.rng.choice((17, 18)),
    )
    for year in _YEARS:
        for holiday, rule in words("places")["holidays"][place["country"]].items():
            build.add(holidays, site_id=site["id"], name=holiday, falls_on=_falls_on(year, *rule))
    return site


def _falls_on(year: int, month: int, day: int, weekday: str | None = None) -> str:
    earliest = date(year, month, day)
    wait = (_WEEKDAYS.index(weekday) - earliest.weekday()) % 7 if weekday else 0
    return (earliest + timedelta(days=wait)).isoformat()


def _department(build: DirectoryBuilder, name: str) -> Row:
    hundreds = 10 + list(words("organisation")["departments"]).index(name)
    return build.add(departments, name=name, cost_centre=f"CC-{hundreds}{build.rng.randint(10, 99)}")


def _head(build: DirectoryBuilder, department: Row, title: str, manager_id: str | None, site: Row) -> Row:
    head = build.user(
        title=title,
        department_id=department["id"],
        site_id=site["id"],
        manager_id=manager_id,
        vip=True,
        started_on=build.day(*_VETERAN),
    )
    build.edit(departments, department, head_id=head["id"])
    description = f"Everyone who works in {department['name']}."
    team = build.add(
        groups, name=f"{department['name']} Team", kind="team", description=description, manager_id=head["id"]
    )
    build.join(team, head)
    return head


def _team(build: DirectoryBuilder, head: Row, area: str, size: list[int], *, in_it: bool) -> None:
    lead = build.person(
        title=f"{area} Manager", manager_id=head["id"], site_id=build.site()["id"], started_on=build.day(*_VETERAN)
    )
    for place in range(build.rng.randint(*size)):
        values: dict[str, Any] = {"manager_id": lead["id"]}
        if in_it:
            values["started_on"] = build.day(*_VETERAN)
        elif build.chance(0.09):
            values["employment"] = "contractor"
        elif build.chance(0.03):
            values["vip"] = True
        if place == 0 and build.chance(0.4):
            values["away_until"] = build.day(1, 20)
        build.person(**values)


def _comings_and_goings(build: DirectoryBuilder) -> None:
    outside_it = build.keys(departments, "name != ?", IT_DEPARTMENT)
    for number in range(14):
        build.namesake(build.employee(department_id=outside_it[number % len(outside_it)]), active=number % 3 > 0)
    for _ in range(20):
        build.person(active=False)
    for _ in range(8):
        build.person(started_on=build.day(-90, -3))


def _access_groups(build: DirectoryBuilder) -> None:
    for name, plan in words("organisation")["access_groups"].items():
        department_id = build.pick(departments, name=plan["department"])["id"]
        manager = build.pick(users, "title LIKE '% Manager'", department_id=department_id)
        restricted = plan.get("restricted", False)
        group = build.add(
            groups,
            name=name,
            kind="access",
            description=plan["description"],
            manager_id=manager["id"],
            restricted=restricted,
        )
        build.join(group, manager)
        eligible = build.keys(users, "active AND employment = 'employee'", department_id=department_id)
        for key in build.rng.sample(eligible, len(eligible) // (5 if restricted else 2)):
            build.join(group, build.state.get(users, key))


def _delegations(build: DirectoryBuilder) -> None:
    leads = build.keys(users, f"{TEAM_LEAD} AND id NOT IN (SELECT manager_id FROM groups)")
    chosen = [build.state.get(users, key) for key in build.rng.sample(leads, 14)]
    for number, (lead, delegate) in enumerate(zip(chosen[:7], chosen[7:], strict=True)):
        if number < 3:
            build.edit(users, lead, away_until=build.delegation(lead, delegate)["ends_on"])
        else:
            build.delegation(lead, delegate, ends_on=build.day(-150, -15))
