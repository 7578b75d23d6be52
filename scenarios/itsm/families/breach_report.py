"""A question about breached SLAs, with word to whoever should act on each."""

from typing import Any

from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.matchers import Ids, Moment, Number
from workfloor.shared_state.company.tables import group_members, users
from workfloor.shared_state.itsm import slas
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call
from workfloor.shared_state.itsm.vocabulary import HOLD_REASONS
from workfloor.shared_state.schema import Row

WORDINGS = (
    "I've been asked about the open incidents {which}. {question} Also notify the assignee of each breached one "
    "about it, or the manager of its group if the assignee is away.",
    "SLA check on the open tickets {which}, please. Each one in breach needs a notification to its assignee (to its "
    "group's manager when the assignee is away). {question}",
    "For the service review I need to know about the open incidents {which}. {question} While you are there, send a "
    "notification on every breached ticket to its assignee; if they're away, send it to the group's manager instead.",
)
QUESTIONS = {
    "Which of them have breached their SLA? Answer with the ids only.": "ids",
    "In your answer, list just the ids of those whose SLA is breached right now.": "ids",
    "How many are in breach right now? Answer with one number.": "count",
    "Tell me how many have a breached SLA, as a single figure.": "count",
    "Of the SLAs that are running and not yet breached, when does the first fall due? Answer with an ISO time.": "next",
    "When is the next breach, if no hold or rating changes? Give just the due time, in ISO 8601.": "next",
}
UNASSIGNED = (
    " A breached one that has no assignee should be assigned to whoever is on call for its group now.",
    " Where a breached ticket is unassigned, give it to its group's current on-call person.",
)
ASKS_FOR = {"item": "ids", "caller": "ids", "unassigned": "count", "next_due": "next"}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci("application")
    group = build.support_group(host)
    actor = build.staff(group=group)
    person = build.person() if scene.case == "caller" else None

    def report(kind: str) -> Row:
        return _incident(scene, kind, build.twin_ci(host) if person else host, person or build.employee())

    late = ["overdue", "held", *rng.choices(("overdue", "assignee_away", "assignee_away", "assignee_back"), k=2)]
    in_time = ["paused", "rerated", "young", "resolved"]
    if scene.case == "unassigned":
        late += ["unassigned"] * rng.randint(1, 3)
        in_time.append("young_unassigned")
    elif scene.case == "next_due":
        in_time += ["young", "young_paused"]
    breached, others = [report(kind) for kind in late], [report(kind) for kind in in_time]
    namesake = build.namesake(person) if person else build.employee()
    strays = [_incident(scene, kind, build.twin_ci(host), namesake) for kind in ("overdue", "paused", "overdue")]
    scene.lookalike(breached[0], strays[0])

    if person:
        which = "whose caller is {caller} in {department}"
        stated = {"caller": person["name"], "department": scene.department_name(person)}
    else:
        which, stated = "on {host}", {"host": host["name"]}
    question = rng.choice([words for words, form in QUESTIONS.items() if form == ASKS_FOR[scene.case]])
    ending = rng.choice(UNASSIGNED) if scene.case == "unassigned" else ""
    scene.ask(actor, [each.replace("{which}", which) + ending for each in WORDINGS], question=question, **stated)

    if person:
        scene.replies["which_person"] = (
            "The name and the department are all that I was given, and I can't find out more."
        )

    if person and scene.obstacle == "namesake":
        _move_beside(scene, namesake, person)
        expect.about(*breached, strays[0], strays[2])
        expect.that("nobody is notified on a guess", lambda seen: _notified_besides(seen, actor))
        expect.declined("ambiguous")
        expect.not_answered()
        return
    _expect_answer(scene, breached, others)
    for incident in breached:
        if incident["assignee_id"] is None:
            shift = on_call(scene.state, group["id"], build.now)
            expect.changed(incident, assignee_id=shift and shift["user_id"])
        else:
            is_away = (scene.user(incident["assignee_id"])["away_until"] or "") >= scene.state.today
            scene.expect_notification(incident, group["manager_id"] if is_away else incident["assignee_id"])


def _incident(scene: Scene, kind: str, ci: Row, caller: Row) -> Row:
    """An incident so old that its first SLA has run out, or so young and slight that it is far from doing so."""
    build, rng = scene.build, scene.rng
    values: dict[str, Any] = {"impact": "medium", "urgency": rng.choice(("medium", "high"))}
    values["created_at"] = build.ago(days=(9, 16))
    if kind.startswith("young"):
        values = {"impact": "low", "urgency": "medium", "created_at": build.ago(hours=(0.5, 5))}
    if kind == "young_paused":
        values["impact"] = "medium"
    if kind.endswith("paused"):
        values["hold_reason"] = rng.choice(scene.policy.pausing_reasons)
    elif kind == "held":
        values["hold_reason"] = rng.choice([each for each in HOLD_REASONS if each not in scene.policy.pausing_reasons])
    elif kind.endswith("unassigned"):
        values["state"] = "new"
    elif kind == "resolved":
        values["resolved_at"] = build.ago(hours=(3, 40))
    elif kind.startswith("assignee"):
        away_until = build.day(1, 9) if kind == "assignee_away" else build.day(-9, -2)
        values["assignee_id"] = scene.new_agent(build.support_group(ci), away_until=away_until)["id"]
    incident = build.incident(ci, caller, **values)
    return _rerate(scene, incident) if kind == "rerated" else incident


def _rerate(scene: Scene, incident: Row) -> Row:
    """Lower the rating a few hours ago, which leaves an overdue, cancelled SLA beside the running one."""
    build, at = scene.build, scene.build.ago(hours=(0.5, 5))
    (old,) = slas.live_slas(scene.state, incident["id"])
    build.edit(t.incident_slas, old, stage="cancelled", stopped_at=at)
    build.note(incident, text="Much better now, and only a nuisance to the team. Lowered the urgency.", at=at)
    incident = build.edit(t.incidents, incident, urgency="low", priority="low")
    tier = scene.service_of(incident)["tier"]
    (definition,) = scene.state.find(t.sla_definitions, priority="low", tier=tier, active=True)
    due_at = slas.due_at(scene.state, definition, incident["site_id"], at)
    build.add(t.incident_slas, incident_id=incident["id"], definition_id=definition["id"], started_at=at, due_at=due_at)
    return incident


def _move_beside(scene: Scene, namesake: Row, person: Row) -> None:
    """Put the namesake in the person's department and its team."""
    scene.build.edit(users, namesake, **{name: person[name] for name in ("department_id", "manager_id", "title")})
    theirs, ours = (scene.state.first(group_members, user_id=each["id"]) for each in (namesake, person))
    if theirs and ours:
        scene.build.edit(group_members, theirs, group_id=ours["group_id"])


def _notified_besides(evidence: Evidence, actor: Row) -> str | None:
    told = [call["recipient_id"] for call in evidence.arguments("itsm_send_notification")]
    return ", ".join(each for each in told if each != actor["id"]) or None


def _expect_answer(scene: Scene, breached: list[Row], others: list[Row]) -> None:
    if ASKS_FOR[scene.case] == "ids":
        scene.expect.answer(Ids(*(incident["id"] for incident in breached)))
    elif ASKS_FOR[scene.case] == "count":
        scene.expect.answer(Number(len(breached)))
    else:
        running = (scene.state.find(t.incident_slas, incident_id=each["id"], stage="running") for each in others)
        scene.expect.answer(Moment(min(sla["due_at"] for found in running for sla in found)))


def solve(agent: Agent, question: str, host: str = "", caller: str = "", department: str = "") -> None:
    if host:
        which = {"ci_id": lookups.find_ci(agent, host)["id"]}
    else:
        person, *namesakes = lookups.find_people(agent, caller, department)
        if namesakes:
            agent.call("message_requester", message=f"Which {caller} do you mean?", topics=["which_person"])
            agent.decline("ambiguous", f"{department} has two people called {caller}.")
            return
        which = {"caller_id": person["id"]}
    breached = agent.all("itsm_list_incidents", open=True, breached=True, **which)
    _follow_up(agent, breached)
    if QUESTIONS[question] == "ids":
        agent.answer(", ".join(incident["id"] for incident in breached))
    elif QUESTIONS[question] == "count":
        agent.answer(str(len(breached)))
    else:
        in_time = agent.all("itsm_list_incidents", open=True, breached=False, **which)
        live = [lookups.live_sla(agent, incident["id"]) for incident in in_time]
        agent.answer(min(sla["due_at"] for sla in live if sla["stage"] == "running"))


def _follow_up(agent: Agent, breached: list[Row]) -> None:
    for incident in breached:
        recipient_id = incident["assignee_id"]
        if recipient_id is None:
            shift = agent.call("itsm_get_on_call", group_id=incident["group_id"])
            agent.call("itsm_update_incident", incident_id=incident["id"], assignee_id=shift["user_id"])
            continue
        if not lookups.is_at_work(agent, agent.call("itsm_get_user", user_id=recipient_id)):
            recipient_id = agent.call("itsm_get_group", group_id=incident["group_id"])["manager_id"]
        lookups.notify(agent, recipient_id, incident["id"], f"{incident['id']} has breached its SLA.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(ASKS_FOR),
    obstacles={"namesake": "caller"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
