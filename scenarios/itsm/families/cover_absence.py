"""A manager hands on the work and shifts of someone who is off for a while, or who leaves the group."""

from datetime import date

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import holdings
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import group_members, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

OFF = (
    "{member} in {group} is off from today up to and including {last_day}. {work} Any on-call shifts that {member} "
    "was to start in that time go to {second}.",
    "I need cover in {group}: {member} has been signed off until {last_day} inclusive. {second} will do the on-call "
    "shifts of {member}'s that begin between now and then. {work}",
    "{member} had to leave at short notice, and their last day away is {last_day}. Please sort out cover within "
    "{group}. {work} Put {second} on each shift that {member} was due to start while away.",
)
LEAVING = (
    "{member} is leaving {group} for good today, though staying in IT. Take them out of the group. {first} gets "
    "{member}'s open incidents there.",
    "Please remove {member} from {group}, as they're going full time in their other team. Our open incidents that "
    "they have should go to {first}.",
    "As of now {member} is no longer part of {group}. Update the membership, and let {first} from the group have "
    "the incidents that {member} still has open with us.",
)
WORK = {
    "everything": (
        "Give {member}'s open incidents and open tasks to {first}; any other tickets can wait.",
        "{first} takes all {member}'s open incidents and tasks, but no problems or changes.",
    ),
    "urgent_only": (
        "Give {member}'s open incidents of high or critical priority to {first}; other tickets and tasks can wait.",
        "Of {member}'s tickets and tasks, move only the open incidents of critical or high priority, to {first}.",
    ),
    "by_tier": (
        "{member}'s open incidents go to {first} if the service is gold tier, and to {second} if it isn't; other "
        "tickets and tasks can wait.",
        "Split {member}'s open incidents: {second} for standard-tier services, {first} for gold. Leave other "
        "tickets and tasks be.",
    ),
}
RATINGS = {
    "high": ("medium", "high"),
    "critical": ("high", "high"),
    "moderate": ("low", "high"),
    "low": ("low", "medium"),
}


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    group = build.support_group()
    actor = scene.user(group["manager_id"])
    first, second = (build.staff(group=group) for _ in range(2))
    member = scene.new_agent(group)
    for person in (member, first, second):
        scene.lookalike(person, build.namesake(person))
    holdings.give_ticket(scene, "incident", member, group, state="resolved")
    holdings.give_shift(scene, member, group, -rng.randint(1, 3))
    if scene.case == "leaves_group":
        _plant_leaving(scene, actor, member, group, first)
        return

    weeks = rng.randint(1, 3)
    shifts = [holdings.give_shift(scene, member, group, week) for week in sorted({1, weeks})]
    holdings.give_shift(scene, member, group, weeks + rng.randint(1, 2))
    last_day = clock.shift_day(shifts[-1]["ends_at"][:10], -1)
    build.edit(users, member, away_until=last_day)
    for_first, for_second = _give_work(scene, member, group)
    scene.ask(
        actor,
        OFF,
        member=member["name"],
        group=group["name"],
        last_day=f"{date.fromisoformat(last_day):%A} {last_day}",
        work=rng.choice(WORK[scene.case]).format(member=member["name"], first=first["name"], second=second["name"]),
        second=second["name"],
    )

    holdings.expect_handed(scene, [*shifts, *for_second], second["id"])
    if scene.obstacle == "stand_in_away":
        build.edit(users, first, away_until=clock.shift_day(last_day, rng.randint(0, 6)))
        scene.expect.about(*for_first)
        scene.expect.declined("against_policy", "unavailable")
    else:
        holdings.expect_handed(scene, for_first, first["id"])


def _give_work(scene: Scene, member: Row, group: Row) -> tuple[list[Row], list[Row]]:
    """Returns what goes to the first stand-in, and what to the second. The rest stays where it is."""
    rng = scene.rng
    priorities = [rng.choice(("high", "critical")), "moderate", *rng.choices(list(RATINGS), k=rng.randint(1, 3))]
    tiers = ["gold", "standard", *rng.choices(("gold", "standard"), k=len(priorities) - 2)]
    rng.shuffle(tiers)
    incidents = []
    for priority, tier in zip(priorities, tiers, strict=True):
        impact, urgency = RATINGS[priority]
        incidents.append(holdings.give_ticket(scene, "incident", member, group, tier, impact=impact, urgency=urgency))
    tasks = [holdings.give_ticket(scene, "task", member, group) for _ in range(rng.randint(1, 2))]
    holdings.give_ticket(scene, "task", member, group, state="done")
    holdings.give_ticket(scene, "problem", member, group)
    if scene.case == "everything":
        return incidents + tasks, []
    if scene.case == "urgent_only":
        return [each for each in incidents if each["priority"] in ("high", "critical")], []
    gold = [each for each in incidents if scene.service_of(each)["tier"] == "gold"]
    return gold, [each for each in incidents if each not in gold]


def _plant_leaving(scene: Scene, actor: Row, member: Row, group: Row, first: Row) -> None:
    """What nobody is named for goes to the manager. Work in the member's other group stays theirs."""
    build, rng = scene.build, scene.rng
    other = build.support_group(other_than=group)
    build.join(other, member)
    incidents = [holdings.give_ticket(scene, "incident", member, group) for _ in range(rng.randint(1, 3))]
    scene.lookalike(incidents[0], holdings.give_ticket(scene, "incident", member, other))
    rest = [holdings.give_ticket(scene, kind, member, group) for kind in rng.sample(("task", "problem", "change"), 2)]
    rest.append(holdings.give_shift(scene, member, group, rng.randint(0, 5)))
    holdings.give_shift(scene, member, other, rng.randint(1, 5))
    scene.ask(actor, LEAVING, member=member["name"], group=group["name"], first=first["name"])
    scene.expect.absent(group_members, group_id=group["id"], user_id=member["id"])
    holdings.expect_handed(scene, incidents, first["id"])
    holdings.expect_handed(scene, rest, actor["id"])


def solve(
    agent: Agent, member: str, group: str, first: str = "", second: str = "", last_day: str = "", work: str = ""
) -> None:
    team = lookups.find_group(agent, group)
    people = {user["name"]: user for user in agent.all("itsm_list_group_members", group_id=team["id"])}
    member_id = people[member]["id"]
    if first:
        _remove(agent, member_id, team, people[first]["id"])
        return
    for shift in holdings.coming_shifts(agent, member_id):
        if shift["starts_at"][:10] <= last_day.split()[-1]:
            holdings.hand(agent, shift, people[second]["id"])
    (stand_in,) = [user for name, user in people.items() if name in work and name not in (member, second)]
    (share,) = [
        share
        for share, wordings in WORK.items()
        if work in (each.format(member=member, first=stand_in["name"], second=second) for each in wordings)
    ]
    if not lookups.is_at_work(agent, stand_in):
        agent.decline("against_policy", f"{stand_in['name']} is away too, until {stand_in['away_until']}.")
        return
    for each in holdings.open_work(agent, member_id, ("incident", "task") if share == "everything" else ("incident",)):
        if share == "by_tier" and agent.call("itsm_get_service", service_id=each["service_id"])["tier"] != "gold":
            holdings.hand(agent, each, people[second]["id"])
        elif share != "urgent_only" or each["priority"] in ("high", "critical"):
            holdings.hand(agent, each, stand_in["id"])


def _remove(agent: Agent, member_id: str, team: Row, taker_id: str) -> None:
    for each in (*holdings.open_work(agent, member_id), *holdings.coming_shifts(agent, member_id)):
        if each["group_id"] == team["id"]:
            holdings.hand(agent, each, taker_id if t.incidents.owns(each["id"]) else team["manager_id"])
    agent.call("itsm_remove_group_member", group_id=team["id"], user_id=member_id)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=(*WORK, "leaves_group"),
    obstacles={"stand_in_away": "everything"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
