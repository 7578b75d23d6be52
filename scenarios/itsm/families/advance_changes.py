"""The open changes of a host or of a colleague are each moved on by the step that they are ready for."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import change_calendar as calendar
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import role_assignments
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import CHANGE_BOARD, LEVELS, at_least
from workfloor.shared_state.schema import Row

FORMS = (
    "Please push along the open changes {whose}. Schedule any that has all the approvals it needs, and ask for any "
    "needed approval that nobody has been asked for. Where an approval is pending with someone who has a delegation "
    "in force, withdraw it and ask the delegate. If a scheduled one's planned time has come, start it.",
    "The changes {whose} have stalled. Can you go through the open ones? Start whatever is scheduled and due to be "
    "running now, schedule whatever is fully approved, and send out any approval requests that were missed. A pending "
    "approval whose approver has delegated for today should be withdrawn and sent to the delegate.",
    "Change housekeeping, for all open changes {whose}: (1) required approver never asked: ask; (2) approval still "
    "pending but the approver's delegation covers today: withdraw it and ask the stand-in; (3) all required approvals "
    "given: schedule; (4) scheduled and inside its planned time: start. Leave the rest as it is.",
)
ON_A_HOST = tuple(form.replace("{whose}", "on {host}") for form in FORMS)
OF_A_COLLEAGUE = tuple(form.replace("{whose}", "assigned to {colleague}") for form in FORMS)

# The stages that each case's changes are at, besides one that is booked for later and one that waits on the owner.
STAGES = {
    "ready": ("approved", "owner_only_medium", "never_sent"),
    "under_way": ("due_now", "owner_only_high", "approved"),
    "delegated": ("owner_only_medium", "never_sent"),
    "colleague": ("due_now", "owner_only_medium", "owner_only_high"),
    "colleague_delegated": ("approved", "never_sent"),
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    service = calendar.fresh_service(scene)
    host, owner = build.ci(service=service), scene.user(service["owner_id"])
    twin, group = build.twin_ci(host), build.support_group(host)
    actor, author = build.staff(group=group), build.staff(group=group)
    colleague = _colleague(scene, group, author) if scene.case.startswith("colleague") else None
    stages = (*STAGES[scene.case], "booked", "waiting")
    people = {"created_by_id": author["id"]} | ({"assignee_id": colleague["id"]} if colleague else {})
    jobs = calendar.jobs(scene, host)
    changes = {
        stage: _plant_change(scene, rng.choice((host, twin)) if colleague else host, jobs.pop(), stage, people)
        for stage in stages
    }
    # It is on the twin host and with someone else, though the colleague may have raised it.
    others = {"created_by_id": (colleague or author)["id"], "assignee_id": author["id"]}
    scene.lookalike(changes[stages[0]], _plant_change(scene, twin, jobs.pop(), "approved", others))

    delegated = scene.case.endswith("delegated")
    if delegated:
        build.delegation(owner, starts_on=build.day(-1, 0))
    else:
        calendar.idle_delegation(scene, owner)
    if colleague:
        scene.ask(actor, OF_A_COLLEAGUE, colleague=colleague["name"])
    else:
        scene.ask(actor, ON_A_HOST, host=host["name"])

    expect.about(*changes.values())
    if scene.obstacle == "slot_taken":
        barred = changes.pop("approved")
        build.edit(t.changes, changes["booked"], **calendar.period(clock.shift(barred["starts_at"], minutes=-30), 1))
        expect.declined("against_policy")
    for stage, change in changes.items():
        _expect_step(scene, host, change, stage, delegated)


def _colleague(scene: Scene, group: Row, peer: Row) -> Row:
    """A member of the group whom the history has given no changes."""
    person = scene.build.person(manager_id=peer["manager_id"], title=peer["title"])
    scene.build.join(group, person)
    scene.build.add(role_assignments, user_id=person["id"], server="itsm", role="agent")
    return person


def _plant_change(scene: Scene, host: Row, job: tuple[str, str], stage: str, people: Row) -> Row:
    build, lead = scene.build, scene.policy.lead_days
    values = people | {"created_at": build.ago(days=(lead + 2, lead + 9))}
    if stage.startswith("owner_only"):
        values |= {"risk": stage.removeprefix("owner_only_"), "approvals": False}
        change = calendar.normal_change(scene, host, job, "awaiting_approval", **values)
        build.approval(change, scene.user(scene.service_of(host)["owner_id"]), "approved")
        return change
    if stage == "approved":
        return build.edit(t.changes, calendar.normal_change(scene, host, job, **values), state="awaiting_approval")
    if stage == "due_now":
        values |= calendar.period(f"{clock.shift(build.now, hours=-1)[:13]}:00:00Z", scene.rng.randint(4, 6))
    state = {"never_sent": "draft", "waiting": "awaiting_approval"}.get(stage, "scheduled")
    return calendar.normal_change(scene, host, job, state, **values)


def _expect_step(scene: Scene, host: Row, change: Row, stage: str, delegated: bool) -> None:
    expect = scene.expect
    for_owner, *for_board = calendar.approvers_today(scene, host, "normal", change["risk"], change["created_by_id"])
    if stage == "due_now":
        expect.changed(change, state="implementing")
    elif stage == "approved" or (stage.startswith("owner_only") and not for_board):
        expect.changed(change, state="scheduled")
    elif stage.startswith("owner_only"):
        scene.expect_approvals(change, for_board)
    elif stage == "never_sent":
        scene.expect_approvals(change, [for_owner, *for_board])
    elif stage == "waiting" and delegated:
        (stale,) = scene.state.find(t.approvals, ticket_id=change["id"], approver_id=scene.service_of(host)["owner_id"])
        expect.changed(stale, state="withdrawn")
        scene.expect_approvals(change, [for_owner])


def solve(agent: Agent, host: str | None = None, colleague: str = "") -> None:
    if host:
        changes = agent.all("itsm_list_changes", ci_id=lookups.find_ci(agent, host)["id"], open=True)
    else:
        changes = agent.all("itsm_list_changes", assignee_id=lookups.find_person(agent, colleague)["id"], open=True)
    chair = lookups.find_group(agent, CHANGE_BOARD)["manager_id"]
    delegates = {each["user_id"]: each["delegate_id"] for each in agent.all("itsm_list_delegations", current=True)}
    owners: dict[str, str] = {}
    for listed in changes:
        if listed["state"] == "scheduled" and listed["starts_at"] <= agent.now < listed["ends_at"]:
            agent.call("itsm_start_change", change_id=listed["id"])
        elif listed["state"] in ("draft", "awaiting_approval"):
            change = agent.call("itsm_get_change", change_id=listed["id"])
            if (key := change["service_id"]) not in owners:
                owners[key] = agent.call("itsm_get_service", service_id=key)["owner_id"]
            due = [owners[key], chair] if change["risk"] in at_least(LEVELS, agent.policy.board_risk) else [owners[key]]
            if not _chase(agent, change, due, delegates):
                _schedule(agent, change)


def _chase(agent: Agent, change: Row, due: list[str], delegates: dict[str, str]) -> bool:
    """See that each approval is given or is with the right person. Returns whether any is still to be given."""
    approvals = agent.all("itsm_list_approvals", ticket_id=change["id"])
    asked = {each["approver_id"]: each for each in approvals if each["state"] != "withdrawn"}
    outstanding = [person for person in due if person not in asked or asked[person]["state"] == "pending"]
    for person in outstanding:
        if person in asked and person in delegates:
            agent.call("itsm_withdraw_approval", approval_id=asked[person]["id"])
        if (approver := delegates.get(person, person)) not in asked:
            agent.call("itsm_request_approval", ticket_id=change["id"], approver_id=approver)
    return bool(outstanding)


def _schedule(agent: Agent, change: Row) -> None:
    if bars := calendar.conflicts(agent, change["ci_id"], change["starts_at"], change["ends_at"]):
        agent.decline("against_policy", f"{change['id']} cannot be scheduled, as it overlaps {', '.join(bars)}.")
    else:
        agent.call("itsm_schedule_change", change_id=change["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(STAGES),
    obstacles={"slot_taken": "under_way"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
