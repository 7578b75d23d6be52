"""A line manager decides the leave that waits on them, within the team's limit, and may arrange their own cover."""

from typing import Any

from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import team_calendar as calendar
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import delegations, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import booked_leave
from workfloor.shared_state.schema import Row

APPROVING = (
    "Please approve all the leave that my team has waiting on me.",
    "I've let my people's leave requests pile up. It's a yes to every one that still needs my approval.",
)
CHOOSING = (
    "Go through my team's leave that is waiting on me, {order}. Approve each that the team limit allows, and {rest}.",
    "Time to settle my people's pending leave. Take it {order}: say yes wherever I'm allowed to, and {rest}.",
    "Can you deal with my reports' leave requests, {order}? Approve what we have room for, and {rest}.",
)
STANDING_IN = " {peer}'s people have been sending me theirs too. {theirs}"
HANDING_OVER = (
    " Also, have {cover} in {department} decide my approvals from the first to the last day of my next leave."
)
REPLACING = " Also, my stand-in for my next leave is now {cover} in {department}, for the same days as before."
FIRST_COME, LONGEST_SERVING = "in the order in which it was asked for", "in order of service, longest-serving first"
REFUSAL = "Too many away then"
REJECT = f'reject the rest with the comment "{REFUSAL}"'
KEEP = "leave the rest pending, with a comment on each to ask for other dates"
THEIRS_TOO, NOT_THEIRS = "Cover has been checked there, so approve those.", "Leave those for now."


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    actor = build.lead()
    team = build.reports(actor, scene.policy.team_off_limit + 4, site_id=actor["site_id"])
    *weeks, own_week = calendar.coming_weeks(scene, team[0])
    quiet, staggered, full, contested = rng.sample(weeks, 4)
    fitting = [calendar.pending_leave(scene, person, quiet[rng.randint(0, 2) :]) for person in rng.sample(team, 2)]
    tight, called_off = calendar.staggered_week(scene, team, staggered)
    visa = build.case("Visa support letter", rng.choice(team), created_at=build.ago(days=(1, 9)))
    scene.lookalike(_approval(scene, fitting[0]), build.approvals(visa)[0])
    fitting += [calendar.full_week(scene, team, full), tight]

    rest, unfitting = KEEP if scene.case == "other_dates" else REJECT, []
    wordings: tuple[str, ...] = APPROVING
    stated: Row = {}
    if scene.case != "all_fit":
        order = LONGEST_SERVING if scene.case == "longest_serving" else FIRST_COME
        winner, *unfitting = calendar.contested_week(scene, team, contested, by_service=order == LONGEST_SERVING)
        fitting.append(winner)
        late = next(each for each in team if not booked_leave(scene.state, each["id"], full[0], full[-1]))
        unfitting.append(calendar.pending_leave(scene, late, full[1:]))
        wordings, stated = CHOOSING, {"order": order, "rest": rest}
    if scene.case == "stand_in":
        ending, more = STANDING_IN, _stand_in(scene, actor, full)
    elif scene.case in ("hand_over", "new_cover"):
        ending, more = HANDING_OVER if scene.case == "hand_over" else REPLACING, _own_leave(scene, actor, own_week)
    else:
        ending, more = "", {}
    stated |= more
    scene.ask(actor, [each + ending for each in wordings], **stated)

    if scene.obstacle == "team_full":
        build.edit(t.leave_requests, called_off, state="approved")
        build.edit(t.approvals, _approval(scene, called_off), state="approved", decided_at=called_off["created_at"])
        scene.expect.about(fitting.pop())
        scene.expect.declined("against_policy")
    for leave in fitting:
        _expect_decision(scene, leave, state="approved")
    for leave in unfitting:
        if rest == KEEP:
            scene.expect_comment(leave)
        else:
            _expect_decision(scene, leave, state="rejected", comment=Mentions(REFUSAL))


def _stand_in(scene: Scene, actor: Row, days: list[str]) -> dict[str, str]:
    """Another team's requests, for days on which the actor's own team is at its limit."""
    build, theirs = scene.build, scene.rng.choice((THEIRS_TOO, NOT_THEIRS))
    peer = build.lead(department_id=actor["department_id"])
    build.delegation(peer, actor, starts_on=build.day(-14, -10))
    for person in build.reports(peer, 2, site_id=actor["site_id"]):
        leave = calendar.pending_leave(scene, person, days)
        _expect_decision(scene, leave, state="approved" if theirs == THEIRS_TOO else "pending")
    return {"peer": peer["name"], "theirs": theirs}


def _own_leave(scene: Scene, actor: Row, days: list[str]) -> dict[str, str]:
    build, expect = scene.build, scene.expect
    period: Row = {"starts_on": days[scene.rng.randint(0, 1)], "ends_on": days[-1]}
    build.leave(actor, "annual", **period)
    build.leave(actor, "annual", clock.shift_day(days[0], -14), 2, "cancelled")
    cover = build.lead(department_id=actor["department_id"])
    scene.lookalike(cover, build.namesake(cover))
    if scene.case == "new_cover":
        former = build.delegation(actor, **period)
        expect.absent(delegations, user_id=actor["id"], delegate_id=former["delegate_id"])
    if scene.obstacle == "cover_has_left":
        left_on = scene.in_days(-2)
        build.edit(users, cover, active=False, left_on=left_on)
        build.edit(t.profiles, build.profile(cover), last_day_on=left_on)
        expect.declined("unavailable")
    else:
        expect.changed(expect.created(delegations, user_id=actor["id"], delegate_id=cover["id"]), **period)
    return {"cover": cover["name"], "department": scene.department_name(cover)}


def _approval(scene: Scene, leave: Row) -> Row:
    (approval,) = scene.state.find(t.approvals, ticket_id=leave["id"])
    return approval


def _expect_decision(scene: Scene, leave: Row, **values: Any) -> None:
    scene.expect.about(leave)
    scene.expect.changed(_approval(scene, leave), **values)


def solve(agent: Agent, order: str = FIRST_COME, rest: str = "", theirs: str = "", **stated: str) -> None:
    approvals = agent.all("hr_list_approvals", approver_id=agent.me, state="pending")
    waiting = {each["ticket_id"]: each["id"] for each in approvals if t.leave_requests.owns(each["ticket_id"])}
    booked = agent.all("hr_list_leave_requests", manager_id=agent.me, booked=True, ends_from=agent.today)
    granted = [each for each in booked if each["state"] == "approved"]
    queue = sorted((each for each in booked if each["id"] in waiting), key=lambda each: each["created_at"])
    if order == LONGEST_SERVING:
        askers = dict.fromkeys(each["user_id"] for each in queue)
        started = {key: lookups.get_user(agent, key)["started_on"] for key in askers}
        queue.sort(key=lambda each: started[each["user_id"]])
    for leave in queue:
        approval_id = waiting.pop(leave["id"])
        if _most_off(leave, granted) < agent.policy.team_off_limit:
            agent.call("hr_decide_approval", approval_id=approval_id, decision="approved")
            granted.append(leave)
        elif rest == REJECT:
            agent.call("hr_decide_approval", approval_id=approval_id, decision="rejected", comment=REFUSAL)
        elif rest == KEEP:
            agent.call("hr_add_comment", ticket_id=leave["id"], text="The team is full then. Would other dates work?")
        else:
            agent.decline("against_policy", f"{leave['id']} would take the team over its limit.")
    if theirs == THEIRS_TOO:
        for approval_id in waiting.values():
            agent.call("hr_decide_approval", approval_id=approval_id, decision="approved")
    if "cover" in stated:
        _hand_over(agent, **stated)


def _most_off(leave: Row, granted: list[Row]) -> int:
    """The count can only rise on a day on which some leave starts."""
    days = {max(each["starts_on"], leave["starts_on"]) for each in granted if each["starts_on"] <= leave["ends_on"]}
    return max((sum(each["starts_on"] <= day <= each["ends_on"] for each in granted) for day in days), default=0)


def _hand_over(agent: Agent, cover: str, department: str) -> None:
    found = find_people(agent, cover, department)
    if not found:
        agent.decline("unavailable", f"{cover} in {department} has left.")
        return
    leave = agent.all("hr_list_leave_requests", user_id=agent.me, booked=True, starts_from=agent.today)[0]
    for former in agent.all("hr_list_delegations", user_id=agent.me):
        agent.call("hr_delete_delegation", delegation_id=former["id"])
    period = {name: leave[name] for name in ("starts_on", "ends_on")}
    agent.call("hr_create_delegation", user_id=agent.me, delegate_id=found[0]["id"], **period)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("all_fit", "first_come", "longest_serving", "other_dates", "stand_in", "hand_over", "new_cover"),
    obstacles={"team_full": "all_fit", "cover_has_left": "hand_over"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
