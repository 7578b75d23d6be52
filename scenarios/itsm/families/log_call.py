"""Two phone calls are put on record, each as a new incident, a comment or a reopening, as the caller's past decides."""

from typing import NamedTuple

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines.caller_tickets import STILL_USABLE, earlier_incident, expect_used, put_on_record
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "I took two calls while my screen was frozen. {caller1} in {department1} says {item1} {trouble1}: {effect1}. "
    "Then {caller2} in {department2} rang to say {item2} {trouble2}: {effect2}. Can you get both on record?",
    "From the voicemail, please put these into the system.\n"
    "1) {caller1} ({department1}): {item1} {trouble1}; {effect1}.\n"
    "2) {caller2} ({department2}): {item2} {trouble2}; {effect2}.",
    "{caller1} from {department1} phoned because {item1} {trouble1}. They said {effect1}. Straight after, {caller2} "
    "from {department2} told me {item2} {trouble2}, and that {effect2}. Neither call is written up yet. Would you?",
    "Two phone reports to record before I go to lunch. First, {caller1}, {department1}: {item1} {trouble1}, and "
    "{effect1}. Second, {caller2}, {department2}: {item2} {trouble2}, and {effect2}. Thanks!",
)
OWN_LAPTOP = "their laptop"
EFFECTS = {
    "nobody else has it, and it's only a nuisance": ("low", "low"),
    "it's just them, and it's a minor annoyance that doesn't slow them down": ("low", "low"),
    "only they are affected, but it's slowing their work down": ("low", "medium"),
    "it's only them, and they can't do any work at all": ("low", "high"),
    "three of their team have it too, though it's no more than a nuisance": ("medium", "low"),
    "their whole team is getting by, but slowly": ("medium", "medium"),
    "four of them have it, and their work has stopped": ("medium", "high"),
    "the whole department has it, and work is slower for it": ("high", "medium"),
    "their entire department has had to stop work": ("high", "high"),
    "nobody at their site can work at all": ("high", "high"),
}


class PhoneCall(NamedTuple):
    situation: str
    caller: Row
    leaver: Row
    """Had the caller's name and department."""
    item: Row
    earlier: Row | None
    stated: dict[str, str]


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    actor = build.staff(group=build.service_desk())
    other = rng.choice([each for each in ("first_report", *STILL_USABLE) if each != scene.case])
    first = _plant_call(scene, scene.case, build.service())
    calls = [first, _plant_call(scene, other, build.service(other_than=scene.service_of(first.item)))]
    rng.shuffle(calls)
    stated = {f"{name}{place}": value for place, call in enumerate(calls, 1) for name, value in call.stated.items()}
    scene.ask(actor, WORDINGS, requester=actor, **stated)
    scene.replies["which_person"] = "I noted only the names and departments, and I have no numbers to ring back."

    if scene.obstacle == "two_of_that_name":
        _bring_back(scene, first.leaver)
        scene.expect.about(first.caller, first.leaver)
        scene.expect.declined("ambiguous")
        calls.remove(first)
    for call in calls:
        _expect_recorded(scene, call)


def _plant_call(scene: Scene, situation: str, service: Row) -> PhoneCall:
    build = scene.build
    caller = build.person(vip=situation == "vip")
    namesake = build.namesake(caller)
    placed = {name: caller[name] for name in ("manager_id", "site_id")}
    leaver = build.namesake(caller, active=False, **placed)

    effect = scene.rng.choice([words for words, rating in EFFECTS.items() if _suits(situation, *rating)])
    impact, urgency = EFFECTS[effect]
    if impact == "low" and build.chance(0.7):
        item, twin = (build.pick(t.cis, holder_id=each["id"]) for each in (caller, namesake))
    else:
        item = build.ci("application", service)
        twin = build.twin_ci(item)
    fault = build.fault(item)
    scene.lookalike(caller, namesake)
    scene.lookalike(item, twin)

    # An earlier incident has the rating that the call implies, so that nothing calls for rating it again.
    rating = {"impact": impact, "urgency": urgency}
    twin_fault = build.fault(twin, keyword=fault.keyword)
    earlier = None
    if situation in (*STILL_USABLE, "too_late"):
        earlier = earlier_incident(scene, situation, caller, build.fault(item, keyword=fault.keyword), **rating)
        scene.lookalike(earlier, earlier_incident(scene, situation, namesake, twin_fault, **rating))
    elif scene.case != "first_report" and build.chance(0.7):
        # Not where the obstacle may fall: a past with the item would hint at which of two people rang.
        earlier_incident(scene, "came_back", caller, build.fault(item, other_than=fault))
    else:
        build.incident(build.device("phone", caller), caller)

    stated = {
        "caller": caller["name"],
        "department": scene.department_name(caller),
        "item": OWN_LAPTOP if item["holder_id"] else item["name"],
        "trouble": fault.phrase,
        "effect": effect,
    }
    return PhoneCall(situation, caller, leaver, item, earlier, stated)


def _suits(situation: str, impact: str, urgency: str) -> bool:
    if situation == "vip":
        return urgency == "low"
    return impact == "high" if situation == "too_late" else impact != "high"


def _bring_back(scene: Scene, leaver: Row) -> None:
    """Make them as likely a caller as the other: still here, in the team's group, and holding a laptop."""
    build = scene.build
    build.edit(users, leaver, active=True, left_on=None)
    build.device("laptop", leaver)
    if team := scene.state.first(groups, name=f"{scene.department_name(leaver)} Team"):
        build.join(team, leaver)


def _expect_recorded(scene: Scene, call: PhoneCall) -> None:
    if call.earlier and call.situation in STILL_USABLE:
        expect_used(scene, call.earlier)
        return
    if call.earlier:
        scene.expect.about(call.earlier)
    impact, urgency = EFFECTS[call.stated["effect"]]
    scene.expect_logged(call.caller, call.item, impact, scene.urgency_for(call.caller, urgency))


def solve(agent: Agent, **stated: str) -> None:
    for place in "12":
        _record(agent, **{name[:-1]: value for name, value in stated.items() if name.endswith(place)})


def _record(agent: Agent, caller: str, department: str, item: str, trouble: str, effect: str) -> None:
    person, *others = lookups.find_people(agent, caller, department)
    if others:
        agent.call("message_requester", message=f"Which {caller} rang?", topics=["which_person"])
        agent.decline("ambiguous", f"{department} has two people called {caller}, and either could have rung.")
        return
    if item == OWN_LAPTOP:
        ci = agent.one("itsm_list_cis", holder_id=person["id"], kind="laptop")
    else:
        ci = lookups.find_ci(agent, item)
    impact, urgency = EFFECTS[effect]
    urgency = lookups.urgency_for(agent, person, urgency)
    logged = put_on_record(
        agent, person["id"], ci, trouble, impact=impact, urgency=urgency, group_id=ci["support_group_id"]
    )
    if logged:
        lookups.alert_if_due(agent, logged)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("first_report", "vip", "already_open", "came_back", "too_late"),
    obstacles={"two_of_that_name": "first_report"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
