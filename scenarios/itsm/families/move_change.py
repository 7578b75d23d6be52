"""A scheduled change moves to the first maintenance window of its service that the handbook allows."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import change_calendar as calendar
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    'Please move the "{work}" change on {host} to the first maintenance window of its service after {day} that it '
    "fits in and is allowed in. Keep its length and start it when the window opens. It must be over before "
    "{deadline}.",
    'The slot for "{work}" on {host} no longer suits. Rebook it for the start of one of the service\'s maintenance '
    "windows, same duration: the earliest after {day} that is long enough and that the rules permit. Only windows "
    "before {deadline} are any use.",
    'Can you reschedule "{work}" ({host})? I want the soonest maintenance window for that service, later than {day} '
    "and earlier than {deadline}, that we're allowed to use and that holds the whole job. It should begin when the "
    "window opens and keep its present length.",
)
WITH_TASKS = tuple(f"{wording} {{tasks}}" for wording in WORDINGS)
TASKS = (
    "Shift the due times of its open tasks by the same amount.",
    "Any task still open on it should fall due later by exactly as much as the change moves.",
)
HANDOVERS = (
    "Before you move it, make {first} the assignee, or {second} if the former is away.",
    "I'm handing it over, so first assign it to {first}. If they are away at the moment, it goes to {second}.",
)
WITH_HANDOVER = tuple(f"{wording} {handover}" for wording in WORDINGS for handover in HANDOVERS)
BARS = ("blackout", "blackout_of_all", "clash", "too_short")
WEEKS = 5


def plant(scene: Scene) -> None:
    build, rng, expect, lead = scene.build, scene.rng, scene.expect, scene.policy.lead_days
    service = calendar.fresh_service(scene)
    host = build.ci(service=service)
    actor = build.staff(group=build.support_group(host))
    job, *other_jobs = calendar.jobs(scene, host)
    hours = rng.randint(2, 3)

    # Days are counted from today. No window touches a day that the request states.
    if scene.case in ("soon_normal", "soon_standard"):
        day, first_day = 0, rng.randint(1, lead - 1)
        bars, skipped = [], int(scene.case == "soon_normal")
    else:
        day = lead + rng.randint(2, 6)
        first_day = day + rng.randint(2, 5)
        bars = rng.sample(BARS, 2 if scene.case == "barred" else rng.randint(1, 2))
        skipped = len(bars)
    deadline = first_day + 7 * skipped + rng.randint(2, 4)
    windows = _plant_windows(scene, service, first_day)
    for window, bar in zip(windows, bars, strict=False):
        _bar(scene, host, window, bar, other_jobs[0])
    slot = calendar.period(windows[skipped]["starts_at"], hours)
    blackout = calendar.blackout_elsewhere(scene, service, slot["starts_at"])
    calendar.normal_change(scene, host, other_jobs[1], "cancelled", **slot)

    planned = calendar.period(calendar.at(scene, day or deadline + 1, rng.randint(17, 21)), hours)
    assignee = actor if scene.case == "handover" else build.member(host["support_group_id"])
    change = _plant_change(scene, host, job, planned | {"assignee_id": assignee["id"]})
    twin = build.twin_ci(host)
    scene.lookalike(change, _plant_change(scene, twin, job, slot))

    stated = {
        "work": change["summary"].removesuffix(f" on {host['name']}"),
        "host": host["name"],
        "day": calendar.spell_day(calendar.at(scene, day)[:10]),
        "deadline": calendar.spell_day(calendar.at(scene, deadline)[:10]),
    }
    if scene.case == "tasks":
        _plant_tasks(scene, change, build.minutes_between(change["starts_at"], slot["starts_at"]))
        scene.ask(actor, WITH_TASKS, tasks=rng.choice(TASKS), **stated)
    elif scene.case == "handover":
        first, second = (build.staff(group=build.support_group(host)) for _ in range(2))
        away = build.chance(0.5)
        build.edit(users, first, away_until=build.day(35, 50) if away else build.day(-9, -2))
        assignee = second if away else first
        scene.ask(actor, WITH_HANDOVER, first=first["name"], second=second["name"], **stated)
    else:
        scene.ask(actor, WORDINGS, **stated)

    if scene.obstacle == "no_free_window":
        build.edit(t.blackouts, blackout, service_id=service["id"])
        expect.about(change)
        expect.declined("unavailable", "against_policy")
        return
    expect.changed(change, assignee_id=assignee["id"], **slot)
    calendar.expect_announced(scene, change, assignee["id"])


def _plant_windows(scene: Scene, service: Row, first_day: int) -> list[Row]:
    """Weekly windows. Those from the first day on are returned."""
    hour, hours = scene.rng.randint(17, 19), scene.rng.randint(3, 4)
    weekly = (calendar.period(calendar.at(scene, first_day + 7 * week, hour), hours) for week in range(-1, WEEKS))
    return [scene.build.add(t.maintenance_windows, service_id=service["id"], **each) for each in weekly][1:]


def _bar(scene: Scene, host: Row, window: Row, bar: str, job: tuple[str, str]) -> None:
    build, an_hour_in = scene.build, clock.shift(window["starts_at"], hours=1)
    if bar == "too_short":
        build.edit(t.maintenance_windows, window, ends_at=an_hour_in)
    elif bar == "clash":
        calendar.normal_change(scene, host, job, starts_at=an_hour_in, ends_at=window["ends_at"])
    else:
        service = scene.service_of(host) if bar == "blackout" else None
        build.blackout(service, **calendar.period(f"{window['starts_at'][:10]}T00:00:00Z", 48))


def _plant_change(scene: Scene, host: Row, job: tuple[str, str], values: Row) -> Row:
    lead = scene.policy.lead_days
    values = values | {"created_at": scene.build.ago(days=(lead + 1, lead + 9))}
    if scene.case == "soon_standard":
        return scene.build.change(host, "standard", **values)
    return calendar.normal_change(scene, host, job, **values)


def _plant_tasks(scene: Scene, change: Row, minutes_moved: int) -> None:
    build = scene.build
    build.task(change, "done", summary="Rehearse in staging", due_at=clock.shift(change["starts_at"], days=-1))
    due = {
        "Tell the affected teams": clock.shift(change["starts_at"], hours=-scene.rng.randint(4, 30)),
        "Take a backup beforehand": change["starts_at"],
        "Run the checks afterwards": change["ends_at"],
        "Update the runbook": clock.shift(change["ends_at"], days=2),
    }
    for summary in scene.rng.sample(list(due), scene.rng.randint(2, 4)):
        task = build.task(change, summary=summary, due_at=due[summary])
        scene.expect.changed(task, due_at=clock.shift(due[summary], minutes=minutes_moved))


def solve(
    agent: Agent,
    work: str,
    host: str,
    day: str,
    deadline: str,
    tasks: str | None = None,
    first: str | None = None,
    second: str = "",
) -> None:
    ci = lookups.find_ci(agent, host)
    change = agent.one("itsm_list_changes", lambda each: work in each["summary"], ci_id=ci["id"], state="scheduled")
    slot = _first_free_slot(agent, change, ci, calendar.read_day(day), calendar.read_day(deadline))
    if slot is None:
        agent.decline("unavailable", f"No window before {deadline} is free for {change['id']}.")
        return
    if first:
        person = lookups.find_person(agent, first)
        if not lookups.is_at_work(agent, person):
            person = lookups.find_person(agent, second)
        agent.call("itsm_update_change", change_id=change["id"], assignee_id=person["id"])
    moved = agent.call("itsm_update_change", change_id=change["id"], **slot)
    service = agent.call("itsm_get_service", service_id=ci["service_id"])
    calendar.announce(agent, moved, service, f"now starts at {moved['starts_at']}")
    delay = clock.parse(moved["starts_at"]) - clock.parse(change["starts_at"])
    for task in agent.all("itsm_list_tasks", ticket_id=change["id"], state="open") if tasks else ():
        agent.call("itsm_update_task", task_id=task["id"], due_at=clock.write(clock.parse(task["due_at"]) + delay))


def _first_free_slot(agent: Agent, change: Row, ci: Row, after: str, before: str) -> dict[str, str] | None:
    length = clock.parse(change["ends_at"]) - clock.parse(change["starts_at"])
    earliest = clock.shift(agent.now, days=agent.policy.lead_days if change["kind"] == "normal" else 0)
    for window in agent.all("itsm_list_maintenance_windows", service_id=ci["service_id"], ended=False):
        starts_at = window["starts_at"]
        ends_at = clock.write(clock.parse(starts_at) + length)
        in_time = after < starts_at[:10] < before and starts_at >= earliest
        if in_time and ends_at <= window["ends_at"] and not calendar.conflicts(agent, ci["id"], starts_at, ends_at):
            return {"starts_at": starts_at, "ends_at": ends_at}
    return None


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("soon_normal", "soon_standard", "barred", "tasks", "handover"),
    obstacles={"no_free_window": "barred"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
