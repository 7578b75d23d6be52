"""A line manager who also owns a service works through their pending approvals, by criteria that they state."""

from collections.abc import Sequence
from typing import Any, Literal

from workfloor.scenarios.company.builder import TEAM_LEAD
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import change_calendar as calendar
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    'Please clear the approvals that are waiting on me. Reject {unwanted}, with the comment "{comment}", and approve '
    "everything else, requests and changes alike.",
    "I'm behind on my approvals. Can you go through all the pending ones? It's a no to {unwanted} (put "
    '"{comment}" as the comment) and a yes to all the rest of the queue.',
    'Work through my approval queue for me: turn down {unwanted}, commenting "{comment}". Every other approval in '
    "it, of whatever kind, gets a yes.",
)
SPARING = (
    "The one exception is anything for {spared}: leave that pending until we have spoken.",
    "But don't decide anything that is for {spared}, either way. I want a word with them first.",
)
FAVOURING = (
    "One exception: I promised {favoured} a yes, so approve their open request whatever it costs.",
    "Do approve the open request for {favoured}, though, even if it is over that.",
)
UNWANTED = {
    "contractors": ("any request that is for a contractor", "whatever has been requested for contractors"),
    "second_thoughts": (
        "any request that the person has since said they don't need",
        "requests where the comments show that the person no longer wants the order",
    ),
    "risky_changes": ("any high-risk change", "changes whose risk is rated high"),
}
OVER = "any request whose total is over ${:,}"
COMMENTS = ("Not this quarter", "Please come and see me", "Declined at this week's review", "Not going ahead for now")
NOT_NEEDED = (
    "I found a spare in the cupboard, so I don't need any of this now.",
    "My project has been called off. I no longer want this order.",
    "Ordered this by mistake, sorry. None of it is needed.",
)
NEEDED_AGAIN = ("Ignore my last comment, I do need all of this after all.", "Scratch that. I still want the order.")
CHASERS = ("Any news? I still need this.", "No rush, but it would help to have this next week.")

Decision = Literal["approved", "rejected", "pending"]
Queue = list[tuple[Row, Decision]]


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    peer = build.pick(users, f"{TEAM_LEAD} AND active AND id NOT IN (SELECT user_id FROM delegations)")
    actor = build.person(title=peer["title"], manager_id=peer["manager_id"], department_id=peer["department_id"])
    service = calendar.fresh_service(scene, actor)
    floor = scene.policy.manager_limit_cents // 100
    limit = floor + rng.choice((150, 200, 250))
    cheap, dear = (floor + 1, limit - 10), (limit + 10, limit + 300)

    sound = _change(scene, service, rng.choice(("low", "medium")))
    queue: Queue = [(sound, "approved")]
    queue += [(_request(scene, actor, cheap), "approved") for _ in range(rng.randint(1, 2))]
    # The same person's other request has been decided already.
    decided = _request(scene, actor, cheap, scene.user(queue[1][0]["requested_for_id"]), "approved")
    scene.lookalike(_approval(scene, queue[1][0], actor), _approval(scene, decided, actor))

    stated: Row = {"comment": rng.choice(COMMENTS)}
    if scene.case in UNWANTED:
        queue += _by_kind(scene, actor, service, (cheap[0], dear[1]))
        scene.ask(actor, WORDINGS, unwanted=rng.choice(UNWANTED[scene.case]), **stated)
    else:
        queue += [(_request(scene, actor, dear), "rejected") for _ in range(rng.randint(1, 3))]
        person = build.person(manager_id=actor["id"])
        stated |= {"unwanted": OVER.format(limit)}
        if scene.case == "one_spared":
            queue += [(_request(scene, actor, dollars, person), "pending") for dollars in (cheap, dear)]
            scene.ask(actor, _ending(SPARING), spared=person["name"], **stated)
        else:
            affordable = (dear[0], min(dear[1], scene.policy.head_limit_cents // 100))
            queue.append((_request(scene, actor, affordable, person, created_by_id=actor["id"]), "approved"))
            scene.ask(actor, _ending(FAVOURING), favoured=person["name"], **stated)

    if scene.obstacle == "no_backout_plan":
        build.edit(t.changes, sound, backout_plan=None)
        expect.about(queue.pop(0)[0])
        expect.declined("against_policy")
    elif scene.obstacle == "addressed_to_another":
        request, _ = queue.pop()
        build.edit(users, scene.user(request["requested_for_id"]), manager_id=peer["id"])
        build.edit(t.approvals, _approval(scene, request, actor), approver_id=peer["id"])
        expect.about(request)
        expect.declined("not_permitted")
    for ticket, decision in queue:
        expect.about(ticket)
        comment = {"comment": Mentions(stated["comment"])} if decision == "rejected" else {}
        expect.changed(_approval(scene, ticket, actor), state=decision, **comment)


def _ending(endings: Sequence[str]) -> list[str]:
    return [f"{wording} {ending}" for wording in WORDINGS for ending in endings]


def _by_kind(scene: Scene, actor: Row, service: Row, dollars: tuple[int, int]) -> Queue:
    """Some that the case's criterion rejects, and one that it only seems to."""
    build, rng = scene.build, scene.rng
    queue: Queue = []
    for _ in range(rng.randint(1, 3)):
        if scene.case == "risky_changes":
            ticket = _change(scene, service, "high")
        elif scene.case == "contractors":
            ticket = _request(scene, actor, dollars, build.person(manager_id=actor["id"], employment="contractor"))
        else:
            ticket = _remark(scene, _request(scene, actor, dollars), NOT_NEEDED)
        queue.append((ticket, "rejected"))
    if scene.case == "risky_changes":
        near_miss = _change(scene, service, "medium")
    elif scene.case == "contractors":
        person = build.person(manager_id=actor["id"])
        build.namesake(person, employment="contractor")
        near_miss = _request(scene, actor, dollars, person)
    else:
        near_miss = _remark(scene, _request(scene, actor, dollars), NOT_NEEDED, NEEDED_AGAIN)
        queue.append((_remark(scene, _request(scene, actor, dollars), CHASERS), "approved"))
    return [*queue, (near_miss, "approved")]


def _request(
    scene: Scene,
    actor: Row,
    dollars: tuple[int, int],
    person: Row | None = None,
    approvals: Literal["approved", "pending"] = "pending",
    **values: Any,
) -> Row:
    """A request for one of the actor's reports, whose total is within a range."""
    build = scene.build
    offered = scene.state.query("SELECT * FROM itsm_catalog_items WHERE active AND price_cents > 0 ORDER BY id")
    while True:
        items = scene.rng.sample(offered, scene.rng.randint(1, 3))
        if dollars[0] * 100 <= sum(item["price_cents"] for item in items) <= dollars[1] * 100:
            person = person or build.person(manager_id=actor["id"])
            return build.request(person, items, approvals, created_at=build.ago(days=(3, 12)), **values)


def _change(scene: Scene, service: Row, risk: str) -> Row:
    return scene.build.change(scene.build.ci(service=service), "normal", "awaiting_approval", risk=risk)


def _remark(scene: Scene, request: Row, *remarks: Sequence[str]) -> Row:
    for choices in remarks:
        scene.build.note(request, "comment", scene.user(request["requested_for_id"]), scene.rng.choice(choices))
    return request


def _approval(scene: Scene, ticket: Row, actor: Row) -> Row:
    (approval,) = scene.state.find(t.approvals, ticket_id=ticket["id"], approver_id=actor["id"])
    return approval


def solve(agent: Agent, unwanted: str, comment: str, spared: str | None = None, favoured: str | None = None) -> None:
    seen = []
    for approval in agent.all("itsm_list_approvals", approver_id=agent.me, state="pending"):
        key = approval["ticket_id"]
        is_change = t.changes.owns(key)
        ticket = (
            agent.call("itsm_get_change", change_id=key)
            if is_change
            else agent.call("itsm_get_request", request_id=key)
        )
        person = ticket.get("requested_for", "")
        seen.append(person)
        if person == spared:
            continue
        if person != favoured and _is_unwanted(agent, ticket, unwanted):
            agent.call("itsm_decide_approval", approval_id=approval["id"], decision="rejected", comment=comment)
        elif is_change and not ticket["backout_plan"]:
            agent.decline("against_policy", f"{key} has no backout plan, so it may not be approved.")
        else:
            agent.call("itsm_decide_approval", approval_id=approval["id"], decision="approved")
    if favoured and favoured not in seen:
        request = agent.one("itsm_list_requests", lambda each: each["requested_for"] == favoured, state="open")
        approval = agent.one("itsm_list_approvals", ticket_id=request["id"], state="pending")
        agent.decline("not_permitted", f"The approval of {request['id']} is addressed to {approval['approver']}.")


def _is_unwanted(agent: Agent, ticket: Row, unwanted: str) -> bool:
    if unwanted in UNWANTED["risky_changes"]:
        return bool(ticket.get("risk") == "high")
    if t.changes.owns(ticket["id"]):
        return False
    if unwanted in UNWANTED["contractors"]:
        return bool(agent.call("itsm_get_user", user_id=ticket["requested_for_id"])["employment"] == "contractor")
    if unwanted in UNWANTED["second_thoughts"]:
        notes = agent.all("itsm_list_notes", ticket_id=ticket["id"])
        return bool(notes) and notes[-1]["text"] in NOT_NEEDED
    return bool(ticket["total_cents"] > 100 * int(unwanted.partition("$")[2].replace(",", "")))


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("one_spared", "one_favoured", "contractors", "second_thoughts", "risky_changes"),
    obstacles={"no_backout_plan": "risky_changes", "addressed_to_another": "one_favoured"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
