"""A manager declares a blackout for a service, and clears out the changes that were planned in it."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import change_calendar as calendar
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.matchers import Mentions, OneOf
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    'Please add a blackout window for {service} called "{name}", from {start} to {end}. Then deal with that service\'s '
    "open changes that overlap it at all: {treatment}. Emergency changes stay as they are.",
    'The business wants {service} left alone from {start} until {end}. Put a blackout in for it, named "{name}". As '
    "for its changes that are planned wholly or partly in that time, approved or not, don't touch emergency ones, but "
    "{treatment}.",
    'We\'re freezing {service}. Blackout name "{name}", starts {start}, ends {end}. Set that up, and clear it of any '
    "open {service} change that runs into it, even by a little: {treatment}. Emergencies can go ahead.",
)
POSTPONE_NORMAL = (
    "cancel the standard ones and move the normal ones exactly a week later",
    "postpone normal changes by seven days, same time of day, and cancel standard changes",
)
CANCEL_NORMAL = (
    "cancel the normal ones and move the standard ones exactly a week later",
    "postpone standard changes by seven days, same time of day, and cancel normal changes",
)
NAMES = (
    "Stocktake freeze",
    "Regulator visit",
    "Customer launch freeze",
    "Certification audit",
    "Contract renewal week",
)
FREEZE_DAYS = 4


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    service, actor = calendar.fresh_service(scene), build.staff("manager")
    first_day = rng.randint(2, 4)
    starts_at, ends_at = (
        calendar.at(scene, first_day, rng.randint(16, 19)),
        calendar.at(scene, first_day + FREEZE_DAYS, 6),
    )
    evenings = [
        calendar.at(scene, first_day + day, rng.randint(17, 20)) for day in rng.sample(range(1, FREEZE_DAYS), 3)
    ]
    cancelled_kind, moved_kind = ("normal", "standard") if scene.case == "normal_ones_go" else ("standard", "normal")

    to_move = [_change(scene, service, moved_kind, evenings[0])]
    to_cancel = [_change(scene, service, cancelled_kind, evenings[1])]
    if scene.case == "unapproved":
        to_move.append(_change(scene, service, "normal", evenings[2], "awaiting_approval"))
    elif scene.case == "straddling":
        to_move.append(_change(scene, service, "normal", clock.shift(starts_at, hours=-1)))
        to_cancel.append(_change(scene, service, "standard", clock.shift(ends_at, hours=-1)))
    elif build.chance(0.5):
        to_move.append(_change(scene, service, moved_kind, evenings[2]))
    waiting = [_waiting_incident(scene, to_cancel[0])] if scene.case in ("awaited", "normal_ones_go") else []
    if scene.case == "awaited":
        expect.about(_waiting_incident(scene, to_move[0]))

    _plant_emergency(scene, service, clock.shift(starts_at, hours=rng.randint(2, 5)))
    scene.lookalike(to_cancel[0], _change(scene, service, cancelled_kind, clock.shift(ends_at, hours=12)))
    scene.lookalike(to_move[0], _change(scene, calendar.fresh_service(scene), moved_kind, evenings[0]))
    blackout = calendar.blackout_elsewhere(scene, service, clock.shift(evenings[0], days=7))

    name, treatment = rng.choice(NAMES), rng.choice(CANCEL_NORMAL if cancelled_kind == "normal" else POSTPONE_NORMAL)
    start, end = calendar.spell_moment(starts_at), calendar.spell_moment(ends_at)
    scene.ask(actor, WORDINGS, service=service["name"], name=name, start=start, end=end, treatment=treatment)

    if scene.obstacle == "frozen_a_week_later":
        build.edit(t.blackouts, blackout, service_id=service["id"])
        expect.about(to_move.pop(0))
        expect.declined("against_policy")
    freeze = expect.created(t.blackouts, service_id=service["id"])
    expect.changed(freeze, name=Mentions(name), starts_at=starts_at, ends_at=ends_at)
    for change in to_move:
        expect.changed(change, **_a_week_later(change))
    for change in to_cancel:
        expect.changed(change, state="cancelled")
    for change in (*to_move, *to_cancel):
        if change["state"] == "scheduled":
            calendar.expect_announced(scene, change)
    for incident in waiting:
        scene.expect_hold(incident, None)
        expect.changed(incident, fix_change_id=OneOf(incident["fix_change_id"], None))


def _change(scene: Scene, service: Row, kind: str, starts_at: str, state: str = "scheduled") -> Row:
    """A change to a host of its own, so that no two can clash."""
    build, lead = scene.build, scene.policy.lead_days
    slot = calendar.period(starts_at, scene.rng.randint(2, 3))
    return build.change(build.ci(service=service), kind, state, created_at=build.ago(days=(lead, lead + 8)), **slot)


def _waiting_incident(scene: Scene, change: Row) -> Row:
    host = scene.state.get(t.cis, change["ci_id"])
    logged: Row = {"created_at": clock.shift(change["created_at"], hours=-scene.rng.randint(1, 5)), "urgency": "low"}
    return scene.build.incident(host, hold_reason="awaiting_change", fix_change_id=change["id"], **logged)


def _plant_emergency(scene: Scene, service: Row, starts_at: str) -> None:
    build = scene.build
    host = build.ci(service=service)
    fault = build.fault(host)
    change = build.change(host, "emergency", fault=fault, starts_at=starts_at)
    logged: Row = {"created_at": clock.shift(change["created_at"], hours=-1), "impact": "high", "urgency": "medium"}
    build.incident(host, fault=fault, fix_change_id=change["id"], **logged)


def _a_week_later(change: Row) -> dict[str, str]:
    return {name: clock.shift(change[name], days=7) for name in ("starts_at", "ends_at")}


def solve(agent: Agent, service: str, name: str, start: str, end: str, treatment: str) -> None:
    frozen = lookups.find_service(agent, service)
    starts_at, ends_at = calendar.read_moment(start), calendar.read_moment(end)
    agent.call("itsm_create_blackout", name=name, service_id=frozen["id"], starts_at=starts_at, ends_at=ends_at)
    cancelled_kind = "normal" if treatment in CANCEL_NORMAL else "standard"
    for change in agent.all("itsm_list_changes", service_id=frozen["id"], open=True):
        if change["kind"] == "emergency" or change["ends_at"] <= starts_at or change["starts_at"] >= ends_at:
            continue
        if change["kind"] == cancelled_kind:
            _cancel(agent, change, name)
            news = "has been cancelled"
        elif bars := calendar.conflicts(agent, change["ci_id"], **_a_week_later(change)):
            agent.decline("against_policy", f"A week later, {change['id']} would overlap {', '.join(bars)}.")
            continue
        else:
            agent.call("itsm_update_change", change_id=change["id"], **_a_week_later(change))
            news = "has been postponed by a week"
        if change["state"] == "scheduled":
            calendar.announce(agent, change, frozen, news)


def _cancel(agent: Agent, change: Row, freeze: str) -> None:
    agent.call("itsm_cancel_change", change_id=change["id"], reason=f'It falls in the blackout "{freeze}".')
    for incident in agent.all("itsm_list_incidents", fix_change_id=change["id"], hold_reason="awaiting_change"):
        lookups.align_sla(agent, agent.call("itsm_resume_incident", incident_id=incident["id"]))


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("booked", "straddling", "unapproved", "awaited", "normal_ones_go"),
    obstacles={"frozen_a_week_later": "booked"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
