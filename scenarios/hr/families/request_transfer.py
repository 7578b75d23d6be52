"""People are to change teams. Each move gets a case, a job change and its approvals, if it may be asked for."""

from typing import NamedTuple

from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.routines.stages import open_case_of
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE
from workfloor.shared_state.schema import Row

FOR_THE_TEAM = (
    "Changes are coming in my team. Please get the following raised and in front of the approvers, but decide nothing. "
    "Titles and sites stay as they are unless I say.\n{moves}",
    "From the resourcing meeting, for my people:\n{moves}\nWhatever I haven't mentioned is unchanged. Take the "
    "transfer paperwork as far as asking for sign-off, and stop there.",
    "Internal transfers out of my team, to be entered and sent for approval only. Same job title and site except "
    "where stated.\n{moves}",
)
FOR_MYSELF = (
    "I've been offered another job in the company! Could you raise my transfer and send it for approval? The form "
    "would read:\n{moves}",
    "Please put in an internal transfer for me, and ask whoever has to approve it. Here is what we talked over:"
    "\n{moves}",
)
NEW_JOB = "{name} joins {manager} ({department}) on {day}, as {title}, and relocates to {site}."
NEW_TITLE = "{name} goes to work for {manager} ({department}) on {day}, with the title {title}."
NEW_SITE = "{name} moves to {site} on {day}, reporting to {manager} ({department})."
NEW_MANAGER = "{name} reports to {manager} ({department}) from {day}."
NEW_PLAN = "The move that we raised for {name} is off. Instead they join {manager} ({department}) on {day}."
TRANSFER = "Internal transfer"

CASES = {
    "own_move": (NEW_JOB,),
    "by_the_manager": (NEW_TITLE, NEW_MANAGER),
    "reorganisation": (NEW_SITE, NEW_JOB, NEW_MANAGER, NEW_TITLE),
    "through_hr": (NEW_JOB, NEW_MANAGER, NEW_SITE),
    "opened_already": (NEW_TITLE, NEW_SITE),
    "change_of_plan": (NEW_PLAN, NEW_TITLE),
}
AS_LINE_MANAGER = ("by_the_manager", "reorganisation")


class Move(NamedTuple):
    person: Row
    manager: Row
    day: str
    job: Row
    words: str


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    lead, other_lead = build.lead(), build.lead()
    moves = [_move(scene, lead, template) for template in CASES[scene.case]]
    first, last = moves[0], moves[-1]
    scene.lookalike(first.person, build.namesake(first.person))
    scene.lookalike(first.manager, build.namesake(first.manager))
    _hand_over_approvals(scene, lead, moves)
    earlier = _earlier_case(scene, first, lead, other_lead)
    desk = build.hr_group(rng.choice((SERVICE_CENTRE, "HR Talent")))
    actor = lead if scene.case in AS_LINE_MANAGER else build.staff("agent", desk)
    asker, wordings = (first.person, FOR_MYSELF) if scene.case == "own_move" else (lead, FOR_THE_TEAM)
    recent_start = build.day(-170, -100)
    scene.replies["which_person"] = "The names and departments are as I gave them, and I have nobody else in mind."
    scene.ask(actor, wordings, requester=asker, moves=bulleted(move.words for move in rng.sample(moves, len(moves))))

    if scene.obstacle == "not_their_report":
        build.edit(users, last.person, manager_id=lead["manager_id"])
        scene.expect.declined("not_permitted", "against_policy")
    elif scene.obstacle == "too_new":
        build.edit(users, last.person, started_on=recent_start)
        scene.expect.declined("against_policy", "not_permitted")
    elif scene.obstacle == "manager_has_left":
        build.edit(users, last.manager, active=False, left_on=scene.in_days(-2))
        scene.expect.declined("unavailable")
    for move in moves[:-1] if scene.obstacle else moves:
        _expect_move(scene, move, asker, earlier if move is first else None)


def _move(scene: Scene, lead: Row, template: str) -> Move:
    build = scene.build
    person, manager = build.person(manager_id=lead["id"], vip=build.chance(0.15)), build.lead()
    title = f"{manager['title'].removesuffix(' Manager')} {scene.rng.choice(('Adviser', 'Officer', 'Partner'))}"
    site, day = build.site(other_than=person["site_id"]), build.workday(20, 60)
    job = {
        "manager_id": manager["id"],
        "title": title if "{title}" in template else person["title"],
        "site_id": site["id"] if "{site}" in template else person["site_id"],
    }
    names = {"name": person["name"], "manager": manager["name"], "department": scene.department_name(manager)}
    return Move(person, manager, day, job, template.format(day=day, title=title, site=site["name"], **names))


def _hand_over_approvals(scene: Scene, lead: Row, moves: list[Move]) -> None:
    """Delegations that count, that do not cover today, and that would have someone approve their own move."""
    build, first = scene.build, moves[0]
    if scene.case in ("own_move", "through_hr"):
        build.delegation(lead, first.person if build.chance(0.5) else None)
    if scene.case != "change_of_plan" and build.chance(0.7):
        build.delegation(first.manager)
    if len(moves) > 2:
        period = {"ends_on": build.day(-9, -1)} if build.chance(0.5) else {"starts_on": build.day(1, 9)}
        build.delegation(moves[1].manager, None, **period)


def _earlier_case(scene: Scene, move: Move, lead: Row, other_lead: Row) -> Row | None:
    build = scene.build
    if scene.case == "opened_already":
        # An employee can open their own case, but cannot enter its job change.
        return build.case(TRANSFER, move.person, "ready", effective_on=move.day)
    if scene.case != "change_of_plan":
        return None
    case = build.case(TRANSFER, move.person, "awaiting_approval", lead)
    build.job_change(case, other_lead)
    build.approvals(case)
    return case


def _expect_move(scene: Scene, move: Move, asker: Row, earlier: Row | None) -> None:
    case: Row | NewRow
    if earlier and scene.case == "opened_already":
        case = earlier
        scene.expect_comment(case)
        scene.expect.changed(case, state="awaiting_approval")
    else:
        if earlier:
            scene.expect_cancelled(earlier)
        service = scene.build.service(TRANSFER)
        case = scene.expect_case(service, move.person, asker, effective_on=move.day, state="awaiting_approval")
    scene.expect.changed(scene.expect.created(t.job_changes, case_id=id_of(case)), **move.job)
    scene.expect_approvals(case, [move.person["manager_id"], move.manager["id"]], move.person)


def solve(agent: Agent, moves: str) -> None:
    service = lookups.service_named(agent, TRANSFER)
    for template, move in read_bullets(moves, (NEW_JOB, NEW_TITLE, NEW_SITE, NEW_MANAGER, NEW_PLAN)):
        theirs = [
            each for each in find_people(agent, move["name"]) if agent.requester in (each["id"], each["manager_id"])
        ]
        if not theirs:
            agent.decline("not_permitted", f"Only {move['name']} or their own line manager may ask for their transfer.")
        elif not lookups.is_eligible(agent, theirs[0], service):
            agent.decline("against_policy", f"{move['name']} has not been here long enough to transfer.")
        elif managers := find_people(agent, move["manager"], move["department"]):
            _raise(agent, theirs[0], managers[0], move, replaces=template == NEW_PLAN)
        else:
            agent.decline("unavailable", f"{move['manager']} has left, so {move['name']} cannot report to them.")


def _raise(agent: Agent, person: Row, manager: Row, move: dict[str, str], *, replaces: bool) -> None:
    case, summary = open_case_of(agent, TRANSFER, person), f"Transfer to {manager['name']}'s team"
    if case and replaces:
        agent.call("hr_cancel_case", case_id=case["id"], reason="A different move takes the place of this one.")
    if case and not replaces:
        agent.call("hr_add_comment", ticket_id=case["id"], text="The line manager has asked for this move too.")
    else:
        service = lookups.service_named(agent, TRANSFER)
        case = lookups.open_case(agent, service, person, summary, effective_on=move["day"])
    site_id = lookups.recall_one(agent, "hr_list_sites", name=move["site"])["id"] if "site" in move else None
    agent.call(
        "hr_plan_job_change", case_id=case["id"], manager_id=manager["id"], title=move.get("title"), site_id=site_id
    )
    lookups.ask_approvals(agent, case["id"], [person["manager_id"], manager["id"]], person["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(CASES),
    obstacles={"not_their_report": "through_hr", "too_new": "by_the_manager", "manager_has_left": "opened_already"},
    unentitled=("not_their_report",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
