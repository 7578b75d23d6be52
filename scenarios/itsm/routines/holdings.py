"""What people hold and hand on: licence seats, devices, open work and on-call shifts."""

from collections.abc import Sequence
from typing import Literal

from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import seats_used
from workfloor.shared_state.itsm.vocabulary import OPEN_CHANGE, OPEN_INCIDENT, OPEN_PROBLEM
from workfloor.shared_state.schema import Row, table_of

Releasable = Literal["idle", "never_used", "leaver"]

_OPEN = {"incident": OPEN_INCIDENT, "problem": OPEN_PROBLEM, "change": OPEN_CHANGE, "task": ("open",)}


# Licence seats


def licence_with_twin(scene: Scene) -> tuple[Row, Row]:
    """A new licence with no seats taken, and the expired one that it followed."""
    build = scene.build
    licence, expired_on = build.licence(), build.day(-300, -200)
    name = f"{licence['name']} {int(expired_on[:4]) - 1}/{expired_on[2:4]}"
    expired = build.licence(name=name, vendor_id=licence["vendor_id"], expires_on=expired_on)
    scene.lookalike(licence, expired)
    return licence, expired


def take_seats(scene: Scene, licence: Row, releasable: Sequence[Releasable], *, free: int) -> list[Row]:
    """Fill a licence but for so many seats. Returns the releasable ones; some of the others only look it."""
    build, limit = scene.build, scene.policy.idle_seat_days
    seats = [_releasable_seat(scene, licence, kind) for kind in releasable]
    build.seat(licence, build.employee(), last_used_on=build.day(-limit + 3, -limit + 14))
    build.seat(licence, build.employee(), last_used_on=None, created_at=build.ago(days=(5, limit - 4)))
    for _ in range(scene.rng.randint(3, 8)):
        build.seat(licence, build.employee())
    build.edit(t.licences, licence, seats=seats_used(scene.state, licence["id"]) + free)
    return seats


def _releasable_seat(scene: Scene, licence: Row, kind: Releasable) -> Row:
    build, limit = scene.build, scene.policy.idle_seat_days
    if kind == "leaver":
        leaver = build.person(active=False, left_on=build.day(-12, -3))
        return build.seat(licence, leaver, last_used_on=build.day(-25, -13))
    if kind == "never_used":
        allocated_at = build.ago(days=(limit + 4, limit + 60))
        return build.seat(licence, build.employee(), last_used_on=None, created_at=allocated_at)
    return build.seat(licence, build.employee(), last_used_on=build.day(-limit - 30, -limit - 3))


def expect_released(scene: Scene, seats: Sequence[Row]) -> None:
    for seat in seats:
        scene.expect.absent(t.licence_seats, licence_id=seat["licence_id"], user_id=seat["user_id"])


def find_licence(agent: Agent, name: str) -> Row:
    return agent.one("itsm_list_licences", lambda licence: licence["name"] == name, query=name)


def releasable_seats(agent: Agent, licence_id: str) -> list[Row]:
    seats = agent.all("itsm_list_seats", licence_id=licence_id)
    leavers = {user["id"] for user in agent.all("itsm_list_users", active=False)}
    cutoff = clock.shift_day(agent.today, -agent.policy.idle_seat_days)
    return [
        seat for seat in seats if seat["user_id"] in leavers or (seat["last_used_on"] or seat["created_at"]) < cutoff
    ]


def release(agent: Agent, seat: Row) -> None:
    agent.call("itsm_release_seat", licence_id=seat["licence_id"], user_id=seat["user_id"])


# Devices


def stock_devices(scene: Scene, kind: str, model: str, person: Row) -> OneOf:
    """Stock a model at the person's site and at another. Returns the ids of all that may be issued to them."""
    build, site_id = scene.build, person["site_id"]
    local = build.device(kind, model=model, site_id=site_id)
    scene.lookalike(local, build.device(kind, model=model, site_id=build.site(other_than=site_id)["id"]))
    return OneOf(*build.keys(t.cis, model=model, site_id=site_id, status="in_stock"))


def expect_issued(scene: Scene, fitting: OneOf, person: Row) -> None:
    """Exactly one of these devices is issued to the person, and the others stay as they are."""
    devices = [scene.state.get(t.cis, str(key)) for key in fitting.values]
    for device in devices:
        scene.expect.changed(device, status=OneOf("in_stock", "in_use"), holder_id=OneOf(None, person["id"]))
    scene.expect.choices.append(fitting)

    def test(evidence: Evidence) -> str | None:
        rows = [evidence.state.get(t.cis, device["id"]) for device in devices]
        gone = [(row["status"], row["holder_id"]) for row in rows if row["status"] != "in_stock"]
        return None if gone == [("in_use", person["id"])] else f"{len(gone)} of them left the stock"

    scene.expect.that(f"{person['id']} is issued one of {fitting}", test)


def expect_returned(scene: Scene, device: Row) -> None:
    scene.expect.changed(device, status="in_stock", holder_id=None)


def device_in_stock(agent: Agent, model: str, person: Row) -> Row:
    found = agent.all("itsm_list_cis", query=model, status="in_stock", site_id=person["site_id"])
    return next(device for device in found if device["model"] == model)


# Open work and shifts


def give_ticket(scene: Scene, kind: str, person: Row, group: Row, tier: str | None = None, **values: str) -> Row:
    """An incident, problem, change or task of the group, assigned to the person. A task is on someone else's ticket."""
    build = scene.build
    ci = build.ci(service=build.service(tier), support_group_id=group["id"])
    values["assignee_id"] = person["id"]
    state = values.pop("state", None)
    if kind == "task":
        return build.task(build.incident(ci), state or "open", **values)
    if kind == "problem":
        return build.problem(ci, None, state or "investigating", **values)
    if kind == "change":
        return build.change(ci, "normal", state or "scheduled", fault=None, approvals=True, **values)
    state = state or build.weighted({"in_progress": 2, "on_hold": 1})
    return build.incident(ci, None, None, state, service=None, notes=True, **values)


def give_shift(scene: Scene, person: Row, group: Row, weeks_ahead: int) -> Row:
    """Put the person on the rota for the week that covers the moment so many weeks from now."""
    at = clock.shift(scene.state.now, days=7 * weeks_ahead)
    shift = scene.build.pick(t.on_call_shifts, "starts_at <= ? AND ends_at > ?", at, at, group_id=group["id"])
    return scene.build.edit(t.on_call_shifts, shift, user_id=person["id"])


def expect_handed(scene: Scene, work: Sequence[Row], taker_id: str) -> None:
    """Tickets, tasks and shifts go to this person."""
    for each in work:
        column = "user_id" if t.on_call_shifts.owns(each["id"]) else "assignee_id"
        scene.expect.changed(each, **{column: taker_id})


def open_work(agent: Agent, user_id: str, kinds: Sequence[str] = tuple(_OPEN)) -> list[Row]:
    return [
        each
        for kind in kinds
        for each in agent.all(f"itsm_list_{kind}s", assignee_id=user_id)
        if each["state"] in _OPEN[kind]
    ]


def coming_shifts(agent: Agent, user_id: str) -> list[Row]:
    return agent.all("itsm_list_on_call_shifts", user_id=user_id, ended=False)


def hand(agent: Agent, work: Row, taker_id: str) -> None:
    """Give a ticket, a task or a shift to this person."""
    if t.on_call_shifts.owns(work["id"]):
        agent.call("itsm_update_on_call_shift", shift_id=work["id"], user_id=taker_id)
    else:
        kind = table_of(work["id"]).noun
        agent.call(f"itsm_update_{kind}", **{f"{kind}_id": work["id"]}, assignee_id=taker_id)
