"""The first ticket on a host's fault is declared major, with its outage, its notifications and its duplicates."""

from typing import Any

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import slas
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import LIVE_CI
from workfloor.shared_state.schema import Row

WORDINGS = (
    "{host} {symptom}. Please declare a major incident on the earliest open ticket about that, counting from {time} "
    "UTC today, and file the host's later tickets on the same fault as its duplicates.",
    "We have several tickets open on {host} because it {symptom}. Put the repeats under the original, and make the "
    "original a major incident. For the record, the trouble began at {time} UTC today.",
    "Since {time} UTC today, {host} {symptom}. I want the original ticket run as a major incident. The others open on "
    "that item for the same symptom are duplicates, so tidy them up too.",
)
NEWS = (
    "New since it was logged: a whole site is hit and nobody there can work at all, so re-rate the original.",
    "The original's rating is out of date, by the way. Work has now stopped for an entire department.",
    "Correct the rating on the original as well: it has spread to the whole company, and work is at a standstill.",
)
AFFECTED = (
    "On the original, list as affected each item in use or in maintenance that depends directly on the host.",
    "The original should also show as affected whatever depends directly on that host, leaving out anything retired.",
)


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    service = _quiet_service(scene)
    host = build.ci(service=service)
    role = "agent" if scene.policy.agents_declare_major and build.chance(0.7) else "manager"
    actor = build.staff(role, group=build.support_group(host))
    fault, twin = build.fault(host), build.twin_ci(host)
    original = _first_report(scene, host, fault)
    scene.lookalike(original, _first_report(scene, twin, build.fault(twin, keyword=fault.keyword)))
    began_at = clock.shift(original["created_at"], minutes=-rng.randint(5, 40))
    duplicates = [_repeat(scene, host, fault, original) for _ in range(rng.randint(2, 3))]
    unrelated = build.fault(host, other_than=fault)
    build.incident(host, fault=unrelated, impact="low", urgency="low", created_at=build.ago(hours=(1, 12)))
    build.incident(host, fault=build.fault(host, keyword=fault.keyword), state="closed", impact="low")
    if scene.case == "outage_recorded":
        build.outage(original, starts_at=began_at)

    extra: dict[str, Any] = {}
    if scene.case == "rerate":
        extra["news"] = rng.choice(NEWS)
    elif scene.case == "affected":
        extra["affected"] = rng.choice(AFFECTED)
        for dependant in _dependants(scene, host):
            expect.created(t.incident_cis, incident_id=original["id"], ci_id=dependant["id"])
    wordings = [" ".join([wording, *(f"{{{name}}}" for name in extra)]) for wording in WORDINGS]
    scene.ask(actor, wordings, host=host["name"], symptom=fault.phrase, time=began_at[11:16], **extra)

    for duplicate in duplicates:
        expect.changed(duplicate, parent_id=original["id"])
    if scene.obstacle == "not_critical":
        _rate_as_slowed(scene, original, fault)
        expect.about(original)
        expect.declined("against_policy")
        return
    expect.changed(original, major=True)
    if scene.case != "outage_recorded":
        outage = expect.created(t.outages, incident_id=original["id"])
        expect.changed(outage, service_id=service["id"], starts_at=began_at, ends_at=None)
    scene.expect_notification(original, service["owner_id"])
    if scene.case == "rerate":
        expect.changed(original, impact="high", urgency="high")
        scene.expect_sla(original, "critical", service)
        if scene.policy.alert_contact != "service_owner":
            scene.expect_alert(original, "critical", original["group_id"], service)


def _quiet_service(scene: Scene) -> Row:
    """A service with no outage going on, whose owner cannot be the actor or on call."""
    while True:
        service = scene.build.service()
        is_staff = scene.state.value("SELECT 1 FROM role_assignments WHERE user_id = ?", service["owner_id"])
        if not is_staff and not scene.state.find(t.outages, service_id=service["id"], ends_at=None):
            return service


def _first_report(scene: Scene, host: Row, fault: Fault) -> Row:
    build = scene.build
    caller, impact, urgency = build.employee(), "high", "high"
    if scene.case == "rerate":
        impact, urgency = scene.rng.choice((("medium", "medium"), ("high", "medium"), ("medium", "high")))
    return build.incident(host, caller, fault, impact=impact, urgency=urgency, created_at=build.ago(hours=(2, 6)))


def _repeat(scene: Scene, host: Row, fault: Fault, original: Row) -> Row:
    build, rng = scene.build, scene.rng
    return build.incident(
        host,
        build.employee(),
        build.fault(host, keyword=fault.keyword),
        rng.choice(("new", "in_progress")),
        impact=rng.choice(("low", "medium")),
        urgency=rng.choice(("low", "medium")),
        created_at=build.soon_after(original["created_at"], hours=2),
    )


def _dependants(scene: Scene, host: Row) -> list[Row]:
    """The live items that need the host, beside a retired one, an indirect one and one that the host needs."""
    build = scene.build
    statuses = ["in_use", *scene.rng.choices(LIVE_CI, k=scene.rng.randint(1, 2))]
    live = [build.ci("application", status=status) for status in statuses]
    retired = build.twin_ci(live[0], status="retired")
    for dependant in (*live, retired):
        build.depends(dependant, host)
    build.depends(build.ci("application"), live[0])
    build.depends(host, build.ci("network"))
    scene.lookalike(live[0], retired)
    return live


def _rate_as_slowed(scene: Scene, incident: Row, fault: Fault) -> None:
    build = scene.build
    description = f"{fault.description} {build.say('impact_high')} {build.say('urgency_medium')}"
    incident = build.edit(t.incidents, incident, urgency="medium", priority="high", description=description)
    (definition,) = scene.state.find(t.sla_definitions, priority="high", tier=fault.service["tier"], active=True)
    (sla,) = slas.live_slas(scene.state, incident["id"])
    due_at = slas.due_at(scene.state, definition, incident["site_id"], sla["started_at"])
    build.edit(t.incident_slas, sla, definition_id=definition["id"], due_at=due_at)


def solve(
    agent: Agent, host: str, symptom: str, time: str, news: str | None = None, affected: str | None = None
) -> None:
    ci = lookups.find_ci(agent, host)
    reports = agent.all("itsm_list_incidents", ci_id=ci["id"], open=True, query=lookups.symptom_in(symptom, ci["kind"]))
    first, *duplicates = sorted(reports, key=lambda each: each["created_at"])
    original = agent.call("itsm_get_incident", incident_id=first["id"])
    for duplicate in duplicates:
        agent.call("itsm_update_incident", incident_id=duplicate["id"], parent_id=original["id"])
    if news:
        raised = {name: "high" for name in ("impact", "urgency") if original[name] != "high"}
        original = agent.call("itsm_update_incident", incident_id=original["id"], **raised)
        lookups.replace_sla(agent, original)
        if agent.policy.alert_contact != "service_owner":
            lookups.alert_if_due(agent, original)
    if original["priority"] != "critical":
        agent.decline("against_policy", f"{original['id']} is of {original['priority']} priority, not critical.")
        return
    _declare(agent, original, f"{agent.today}T{time}:00Z")
    for dependant in agent.all("itsm_get_ci_impact", ci_id=ci["id"]) if affected else ():
        if dependant["steps"] == 1 and dependant["status"] in LIVE_CI:
            agent.call("itsm_add_incident_ci", incident_id=original["id"], ci_id=dependant["id"])


def _declare(agent: Agent, incident: Row, began_at: str) -> None:
    agent.call("itsm_declare_major_incident", incident_id=incident["id"])
    service = agent.call("itsm_get_service", service_id=incident["service_id"])
    if not agent.all("itsm_list_outages", service_id=service["id"], ended=False):
        agent.call("itsm_create_outage", incident_id=incident["id"], service_id=service["id"], starts_at=began_at)
    lookups.notify(agent, service["owner_id"], incident["id"], f"A critical, major incident on {service['name']}.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("plain", "outage_recorded", "affected", "rerate"),
    obstacles={"not_critical": "plain"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
