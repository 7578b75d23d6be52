"""Incidents that await their callers are given up on, chased or picked up again, as their comments decide."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please work through the incidents {which} that are on hold awaiting the caller. Resolve the silent ones where the "
    "handbook lets us give up, and remind the other silent ones in a comment unless we already have today. {replies}",
    "Too many tickets {which} are sitting on hold for the caller. {replies} Of the rest, resolve any we have chased "
    "often enough, and put a chaser in a comment on each of the others that hasn't had one today.",
    "Please chase the awaiting-caller incidents {which}. No answer after the required chasers: resolve. No "
    "answer but not chased enough yet: comment to ask again, if nobody has today. {replies}",
)
REPLIES = (
    "If the latest comment is the caller's, take it off hold, or resolve it if they confirm that our fix worked.",
    "Where the caller has had the last word, it comes off hold, unless they say our fix cured it: then resolve it.",
)
INSISTING = (
    " Whatever else you do, I want the one from {caller} resolved as no response today.",
    " {caller}'s has to be resolved as no response now, I'm not waiting any longer on that one.",
)
ANSWERS = (
    "Sorry for the delay. It happened again at ten past nine, with the same message.",
    "I was travelling. It is still not fixed, and any morning suits me.",
    "I tried what you suggested and it made no difference.",
)
CURED = (
    "Sorry, I missed your messages. The fix you put in worked and the fault is gone.",
    "Your fix cured it, thank you. No trouble since.",
)
ASIDES = (
    "Chased by phone, no answer.",
    "Still nothing from the caller. Must chase again.",
    "Second reminder is due.",
    "Walked past their desk, nobody there.",
)
SETS = {
    "silent": ("exhausted", "exhausted", "short", "restarted", "chased_today"),
    "answered": ("exhausted", "short", "answered", "answered"),
    "cured": ("exhausted", "restarted", "cured", "chased_today"),
    "one_assignee": ("exhausted", "short", "answered", "cured"),
    "named": ("exhausted", "exhausted", "short", "answered"),
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci("application")
    twin, group = build.twin_ci(host), build.support_group(host)
    actor = build.staff(group=group)
    kinds = [*SETS[scene.case], *rng.choices(("exhausted", "short", "restarted"), k=rng.randint(0, 2))]
    if scene.case == "one_assignee":
        assignee = scene.new_agent(group)
        held = [_held(scene, kind, rng.choice((host, twin)), assignee) for kind in kinds]
        stated, which = {"assignee": assignee["name"]}, "assigned to {assignee}"
    else:
        assignee = build.member(group["id"])
        held = [_held(scene, kind, host, build.member(group["id"])) for kind in kinds]
        stated, which = {"host": host["name"]}, "on {host}"
    scene.lookalike(held[0], _held(scene, "exhausted", twin, build.member(group["id"], other_than=assignee["id"])))
    _held(scene, "exhausted", host, assignee, reason="awaiting_vendor")
    wordings = [wording.replace("{which}", which) for wording in WORDINGS]
    if scene.case == "named":
        wordings = [wording + rng.choice(INSISTING) for wording in wordings]
        stated["caller"] = scene.user(held[0]["caller_id"])["name"]
    scene.ask(actor, wordings, replies=rng.choice(REPLIES), **stated)

    expect.about(*held)
    work = list(zip(kinds, held, strict=True))
    if scene.obstacle == "too_few_chasers":
        _, named = work.pop(0)
        last = max(
            scene.state.find(t.notes, ticket_id=named["id"], kind="comment"), key=lambda each: each["created_at"]
        )
        build.edit(t.notes, last, kind="work_note", text=rng.choice(ASIDES))
        expect.declined("against_policy")
    for kind, incident in work:
        if kind in ("exhausted", "cured"):
            scene.expect_resolved(incident, "fixed" if kind == "cured" else "no_response")
        elif kind == "answered":
            scene.expect_hold(incident, None)
        elif kind != "chased_today":
            scene.expect_comment(incident)


def _held(scene: Scene, kind: str, ci: Row, assignee: Row, reason: str = "awaiting_caller") -> Row:
    """An incident on hold, with one note a day up to yesterday."""
    build = scene.build
    caller = build.employee()
    incident = build.incident(
        ci, caller, notes=False, hold_reason=reason, assignee_id=assignee["id"], created_at=build.ago(days=(12, 18))
    )
    thread = _thread(scene, kind, assignee, caller)
    for place, (note_kind, author, text) in enumerate(thread):
        days = len(thread) - place
        build.note(incident, note_kind, author, text, build.ago(days=(days, days + 0.8)))
    if kind == "chased_today":
        build.note(incident, "comment", assignee, build.say("chaser"), build.ago(hours=(0.5, 3)))
    return scene.state.get(t.incidents, incident["id"])


def _thread(scene: Scene, kind: str, staff: Row, caller: Row) -> list[tuple[str, Row, str]]:
    build, rng = scene.build, scene.rng

    def unanswered(count: int) -> list[tuple[str, Row, str]]:
        return [("comment", staff, build.say("chaser" if place else "awaiting_caller")) for place in range(count)]

    enough = scene.policy.chasers
    if kind in ("answered", "cured"):
        thread = unanswered(rng.randint(enough - 1, enough + 1))
        thread.append(("comment", caller, rng.choice(CURED if kind == "cured" else ANSWERS)))
    else:
        thread = unanswered(enough if kind == "exhausted" else enough - 1)
        if kind == "restarted" or build.chance(0.3):
            thread = [*unanswered(2), ("comment", caller, rng.choice(ANSWERS)), *thread]
    for text in rng.sample(ASIDES, rng.randint(int(kind == "short"), 2)):
        thread.insert(rng.randint(1, max(len(thread) - 1, 1)), ("work_note", staff, text))
    return thread


def solve(agent: Agent, replies: str, host: str = "", assignee: str = "", caller: str = "") -> None:
    if host:
        which = {"ci_id": lookups.find_ci(agent, host)["id"]}
    else:
        which = {"assignee_id": lookups.find_person(agent, assignee)["id"]}
    for incident in agent.all("itsm_list_incidents", hold_reason="awaiting_caller", **which):
        comments = agent.all("itsm_list_notes", ticket_id=incident["id"], kind="comment")
        last = comments[-1]
        if last["text"] in CURED:
            _resolve(agent, incident, "fixed", "The caller confirms that the fix worked.")
        elif last["created_by_id"] == incident["caller_id"]:
            lookups.align_sla(agent, agent.call("itsm_resume_incident", incident_id=incident["id"]))
        elif _chasers(agent, incident, comments) >= agent.policy.chasers:
            _resolve(agent, incident, "no_response", "No reply after repeated reminders.")
        elif incident["caller"] == caller:
            agent.decline("against_policy", f"{incident['id']} has had too few chasers to be given up on.")
        elif last["created_at"] < agent.today:
            agent.call("itsm_add_comment", ticket_id=incident["id"], text="We still need your answer to go further.")


def _chasers(agent: Agent, incident: Row, comments: list[Row]) -> int:
    heard = max((each["created_at"] for each in comments if each["created_by_id"] == incident["caller_id"]), default="")
    return sum(heard < each["created_at"] < agent.today for each in comments)


def _resolve(agent: Agent, incident: Row, code: str, notes: str) -> None:
    agent.call("itsm_resolve_incident", incident_id=incident["id"], code=code, notes=notes)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(SETS),
    obstacles={"too_few_chasers": "named"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
