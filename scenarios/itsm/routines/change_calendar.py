"""What the families that raise, move and approve changes share."""

from datetime import UTC, date, datetime
from typing import Any

from workfloor.policies.itsm.changes import change_approvers
from workfloor.policies.itsm.common import approver_for
from workfloor.scenarios.company.builder import AT_WORK, TEAM_LEAD
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.faults import words
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import group_named
from workfloor.shared_state.itsm.vocabulary import CHANGE_BOARD
from workfloor.shared_state.schema import Row

BACKOUT_PLANS = (
    "Restore the snapshot taken beforehand",
    "Roll back to the saved configuration",
    "Fail over to the standby and rebuild",
    "Revert to last night's image",
)

_SERVICES = {
    "Fleet Tracking": "Shows where company vehicles are.",
    "Visitor Booking": "Registers guests and prints their passes.",
    "Supplier Portal": "Lets suppliers send invoices and follow them.",
    "Contract Signing": "Collects electronic signatures.",
    "Travel Booking": "Books flights, trains and hotels.",
    "Learning Hub": "Hosts courses and training records.",
    "Quality Records": "Keeps inspections and their findings.",
}
_WORK_ON_ANY_HOST = {
    "Replace the monitoring agent": "The present one is being withdrawn.",
    "Tighten the access rules": "The last review found them too broad.",
    "Send logs to the new collector": "The old collector is nearly full.",
    "Switch to the new time source": "The clock drifts by seconds every week.",
}
_DAY = "%A %d %B %Y"
_MOMENT = "%H:%M on %a %d %b %Y"


def spell_day(day: str) -> str:
    return date.fromisoformat(day).strftime(_DAY).replace(" 0", " ")


def read_day(text: str) -> str:
    return datetime.strptime(text, _DAY).replace(tzinfo=UTC).date().isoformat()


def spell_moment(moment: str) -> str:
    return clock.parse(moment).strftime(_MOMENT).replace(" 0", " ")


def read_moment(text: str) -> str:
    return clock.write(datetime.strptime(text, _MOMENT).replace(tzinfo=UTC))


def at(scene: Scene, days: int, hour: int = 0) -> str:
    """An hour of the day that is so many days from today."""
    return clock.shift(f"{scene.state.today}T00:00:00Z", days=days, hours=hour)


def period(starts_at: str, hours: float) -> dict[str, Any]:
    return {"starts_at": starts_at, "ends_at": clock.shift(starts_at, hours=hours)}


def fresh_service(scene: Scene, owner: Row | None = None) -> Row:
    """A service with no items, changes, windows or blackouts of its own. By default a team lead owns it."""
    build = scene.build
    undelegated = "id NOT IN (SELECT user_id FROM delegations)"
    owner = owner or build.pick(users, f"{TEAM_LEAD} AND {AT_WORK} AND {undelegated}", scene.state.today)
    name = scene.rng.choice([each for each in _SERVICES if not scene.state.first(t.services, name=each)])
    return build.add(
        t.services,
        name=name,
        description=_SERVICES[name],
        tier=scene.rng.choice(("gold", "standard")),
        owner_id=owner["id"],
        support_group_id=build.service()["support_group_id"],
    )


def unfrozen_service(scene: Scene) -> Row:
    """An existing service with no blackout of its own to come. Those of all services are over a month away."""
    while True:
        service = scene.build.service()
        if all(each["ends_at"] < scene.state.now for each in scene.state.find(t.blackouts, service_id=service["id"])):
            return service


def blackout_elsewhere(scene: Scene, service: Row, starts_at: str) -> Row:
    """Another service's blackout on the day of a moment. Its name would suit any service."""
    build = scene.build
    day = period(f"{starts_at[:10]}T00:00:00Z", 30)
    return build.blackout(build.service(other_than=service), name=build.say("blackout"), **day)


def jobs(scene: Scene, host: Row) -> list[tuple[str, str]]:
    """Different pieces of work that no template covers, each with its reason, in random order."""
    work = [*words("changes")["work"][host["kind"]].items(), *_WORK_ON_ANY_HOST.items()]
    return scene.rng.sample(work, len(work))


def normal_change(scene: Scene, host: Row, job: tuple[str, str], state: str = "scheduled", **values: Any) -> Row:
    work, reason = job
    description = f"{reason} {scene.build.say('change_plan')}"
    return scene.build.change(
        host, "normal", state, summary=f"{work} on {host['name']}", description=description, **values
    )


def plant_dependants(scene: Scene, host: Row) -> list[Row]:
    """The items that a change to the host affects. Beside them are a retired one, an indirect one and one it needs."""
    build, service = scene.build, scene.service_of(host)
    statuses = scene.rng.choices(("in_use", "maintenance"), (3, 1), k=scene.rng.randint(2, 4))
    affected = [build.ci("application", service, status=status) for status in statuses]
    retired, indirect = build.twin_ci(affected[0], status="retired"), build.ci("application")
    for dependant in (*affected, retired):
        build.depends(dependant, host)
    build.depends(indirect, affected[-1])
    build.depends(host, build.ci("network", service))
    scene.lookalike(affected[0], retired)
    return affected


def board_manager(scene: Scene) -> Row:
    return scene.user(group_named(scene.state, CHANGE_BOARD)["manager_id"])


def idle_delegation(scene: Scene, person: Row) -> None:
    """A delegation that is over, or is yet to begin."""
    build = scene.build
    days = {"ends_on": build.day(-40, -20)} if build.chance(0.5) else {"starts_on": build.day(2, 9)}
    build.delegation(person, None, **days)


def approvers_today(scene: Scene, host: Row, kind: str, risk: str, author_id: str) -> list[str]:
    """Who is to be asked today about such a change."""
    due = change_approvers(scene.state, scene.policy, {"kind": kind, "risk": risk, "service_id": host["service_id"]})
    return [approver_for(scene.state, each, author_id, scene.state.today) for each in due]


def expect_announced(scene: Scene, change: Row, assignee_id: str | None = None) -> None:
    """The notifications that moving or cancelling a scheduled change calls for."""
    for person in dict.fromkeys((scene.service_of(change)["owner_id"], assignee_id or change["assignee_id"])):
        scene.expect_notification(change, person)


def announce(agent: Agent, change: Row, service: Row, news: str) -> None:
    for person in dict.fromkeys((service["owner_id"], change["assignee_id"])):
        lookups.notify(agent, person, change["id"], f"{change['id']} {news}.")


def conflicts(agent: Agent, ci_id: str, starts_at: str, ends_at: str) -> list[str]:
    """The ids of the blackouts and booked changes that bar a standard or normal change from a period."""
    found = agent.call("itsm_find_change_conflicts", ci_id=ci_id, starts_at=starts_at, ends_at=ends_at)
    return [each["id"] for each in (*found["blackouts"], *found["changes"])]
