"""Seeds how HR is set up: its groups and roles, its catalogue, and its calendars."""

from itertools import cycle
from typing import Any

from workfloor.scenarios.company.builder import AT_WORK, SETTLED_DAYS
from workfloor.scenarios.hr.world.builder import Builder
from workfloor.scenarios.hr.world.people import CASE_REVIEW, HR_DEPARTMENT, words
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import assigned_role
from workfloor.shared_state.company.tables import departments, group_members, sites, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS
from workfloor.shared_state.schema import Row, Table

_MONTHS = [(year, month) for year in (2025, 2026, 2027) for month in range(1, 13)][6:30]
_UNIQUELY_NAMED = "(SELECT count(*) FROM users AS same WHERE same.name = users.name) = 1"


def seed_foundations(build: Builder) -> None:
    catalogue = words("catalogue")
    trade = catalogue["trades"][build.firm.key]
    for table in (t.centres, t.surveys, t.document_types, t.leave_types, t.grades):
        for values in catalogue[table.name.removeprefix("hr_")]:
            build.add(table, **values)
    _services(build, trade)
    region = build.pick(sites, name=trade["region"])
    juniors = _groups(build, region)
    _routing(build, region)
    _skills(build, juniors)
    _activities(build, trade)
    for place, country in enumerate(countries(build)):
        _pay_runs(build, country, cutoff=trade["cutoffs"][place])
        for plan in catalogue["plans"]:
            build.add(t.benefit_plans, **plan | {"name": f"{plan['name']} ({country})", "country": country})
    for name, department, first, last in trade["freezes"]:
        starts_on, ends_on = (clock.shift_day(build.state.today, each) for each in (first, last))
        build.freeze(_id(build, departments, department), starts_on, ends_on, name=name)


def countries(build: Builder) -> list[str]:
    """The firm's countries, that of its head office first."""
    return list(dict.fromkeys(build.pick(sites, name=name)["country"] for name in build.firm.sites))


def _id(build: Builder, table: Table, name: str) -> str:
    return str(build.pick(table, name=name)["id"])


def _services(build: Builder, trade: dict[str, Any]) -> None:
    for name, plan in words("services").items():
        if plan.get("firm", build.firm.key) != build.firm.key:
            continue
        values = {"kind": "question", "asked_by": "anyone"} | {
            key: plan[key] for key in plan if key in t.services.columns
        }
        if skill := plan.get("skill"):
            values["skill_id"] = (build.state.first(t.skills, name=skill) or build.add(t.skills, name=skill))["id"]
        if survey := plan.get("survey"):
            values["survey_id"] = _id(build, t.surveys, survey)
        if values["kind"] == "claim":
            values["min_service_days"] = trade["tuition_service_days"]
        build.add(t.services, name=name, centre_id=_id(build, t.centres, plan["centre"]), **values)


def _groups(build: Builder, region: Row) -> list[Row]:
    """HR's groups and everyone's roles. Returns the juniors: one agent of each group, who is in no other."""
    state, department = build.state, build.pick(departments, name=HR_DEPARTMENT)

    def people(where: str, *parameters: object) -> list[Row]:
        keys = build.keys(users, where, *parameters, department_id=department["id"], active=True)
        return [state.get(users, key) for key in build.rng.sample(keys, len(keys))]

    director, leads = state.get(users, department["head_id"]), people("title LIKE '% Manager'")
    settled = clock.shift_day(state.today, -SETTLED_DAYS)
    advisers = f"NOT vip AND employment = 'employee' AND title NOT LIKE '% Manager' AND started_on <= '{settled}'"
    present = people(f"{advisers} AND {AT_WORK} AND {_UNIQUELY_NAMED}", state.today)
    plans = {name.format(site=region["name"]): plan for name, plan in words("catalogue")["groups"].items()}
    admins, juniors, seniors = present[:2], present[2 : 2 + len(plans)], cycle(present[2 + len(plans) :])
    others = [each for each in people(advisers) if each not in present]
    review = build.team(CASE_REVIEW, "Takes over cases that are escalated for being late.", director, admins)
    for (name, plan), junior in zip(plans.items(), juniors, strict=True):
        members = [junior, next(seniors), next(seniors), *([others.pop()] if others else [])]
        group = build.team(name, plan["description"].format(country=region["country"]), leads[plan["lead"]], members)
        for member in members:
            build.grant(member, "agent")
        if name != EMPLOYEE_RELATIONS:
            build.add(t.escalation_paths, from_group_id=group["id"], to_group_id=review["id"])
    former = build.team("HR Payroll Services", "Merged into HR Payroll. It takes no cases.", leads[1], active=False)
    build.add(t.escalation_paths, from_group_id=former["id"], to_group_id=review["id"])
    for role, holders in (("manager", [director, *leads]), ("admin", admins)):
        for holder in holders:
            build.grant(holder, role)
    for key in build.keys(users, "active AND id IN (SELECT manager_id FROM users WHERE active)"):
        if not assigned_role(state, key, "hr"):
            build.grant(state.get(users, key), "line_manager")
    return juniors


def _routing(build: Builder, region: Row) -> None:
    places = {"region": region["country"], "head_office": countries(build)[0], None: None}
    for plan in words("catalogue")["routing"]:
        build.add(
            t.routing_rules,
            rank=plan["rank"],
            centre_id=_id(build, t.centres, plan["centre"]),
            service_id=build.service(plan["service"])["id"] if "service" in plan else None,
            country=places[plan.get("country")],
            group_id=build.hr_group(plan["group"].format(site=region["name"]))["id"],
            active=plan.get("active", True),
        )


def _skills(build: Builder, juniors: list[Row]) -> None:
    """A group's members have the skills of the services that can come to it, but for its junior."""
    state, unskilled = build.state, {each["id"] for each in juniors}
    for service in state.find(t.services):
        if not (skill := build.skill_for(service)):
            continue
        rules = state.find(t.routing_rules, centre_id=service["centre_id"], active=True)
        routed = [rule["group_id"] for rule in rules if rule["service_id"] in (None, service["id"])]
        for member in state.find(group_members, group_id=(*routed, build.hr_group(CASE_REVIEW)["id"])):
            if member["user_id"] not in unskilled:
                build.give_skill(state.get(users, member["user_id"]), skill)


def _activities(build: Builder, trade: dict[str, Any]) -> None:
    for plan in words("catalogue")["sets"]:
        values = {key: plan[key] for key in ("name", "stage", "opens_day")}
        chosen = build.add(t.activity_sets, service_id=build.service(plan["service"])["id"], **values)
        for activity in (*plan["activities"], *trade["activities"].get(plan["name"], ())):
            values = {key: activity[key] for key in activity if key in t.activities.columns}
            if "group" in activity:
                values |= {"owner": "group", "group_id": build.hr_group(activity["group"])["id"]}
            if "document" in activity:
                values["document_type_id"] = build.document_type(activity["document"])["id"]
            build.add(t.activities, set_id=chosen["id"], **values)


def _pay_runs(build: Builder, country: str, cutoff: int) -> None:
    for year, month in _MONTHS:
        pays_on = f"{year}-{month:02}-27"
        while clock.parse(pays_on).weekday() > 4:
            pays_on = clock.shift_day(pays_on, -1)
        name = f"{country} {words('prose')['month'][month - 1]} {year}"
        build.add(t.pay_runs, name=name, country=country, cutoff_on=f"{pays_on[:8]}{cutoff:02}", pays_on=pays_on)
