"""Resolved cases are closed when they are due, their escalations first, unless the fault has come back."""

from itertools import cycle
from typing import NamedTuple

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import caseloads, intake
from workfloor.scenarios.csm.routines.grounds import covered_account
from workfloor.scenarios.csm.routines.hierarchies import with_subsidiaries
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

FROM_STAFF = (
    "Please close the resolved cases {which} that have waited long enough, with anything that has to be closed before "
    "them. Where the customer has since written that the fault is back, we need it worked on again instead. If that "
    "takes a new case, the old one can be closed.",
    "Routine tidy of the resolved cases {which}. A fault that the customer says has returned since the fix must be "
    "live again, as a fresh case if need be. Close every case that then remains resolved and is due, and whatever "
    "stands in the way of that.",
    "Could you sweep the resolved cases {which}?\n- customer has reported it back since: into work again (if as a new "
    "case, close the old)\n- otherwise: close it, escalation and all, if it is old enough",
)
FROM_CUSTOMER = (
    "Our list at {account} is cluttered with resolved cases. Please close all that your rules let you close by now, "
    "my colleagues' too, but reopen any where one of us has since told you that the fault is back.",
    "I am tidying up for {account}. Of all our resolved cases, whoever raised them, those with a comment that the "
    "trouble has returned since the fix need reopening. Close the others if they have stood long enough.",
    "Would you go through every resolved case of {account} for me? If we wrote afterwards that it is happening again, "
    "reopen it. If not, and it is due for closing, close it.",
)
BACK = (
    "I am sorry to say that the very same fault is back as of today",
    "Thank you for the repair, but it did not last. It started again today",
    "It was fine until today. Now we have exactly the same trouble",
)
CONTENT = (
    "All has been well since the repair, thank you.",
    "I thought that it was back this morning, but that was our own mistake. It is working.",
    "We checked again today, and the fault has not come back.",
)
SETS = {
    "close_only": ("due", "due", "content", "relapsed_earlier", "young", "young"),
    "escalated": ("escalated", "escalated", "due", "young"),
    "came_back": ("due", "back", "content", "relapsed_earlier", "young"),
    "too_late": ("content", "back_late", "back", "young"),
    "one_owner": ("escalated", "escalated_back", "content", "relapsed_earlier", "young"),
    "subsidiaries": ("due", "escalated", "back_late", "escalated_back", "content", "relapsed_earlier", "young"),
    "customer_asks": ("back", "due", "content", "due", "young"),
}


class Resolved(NamedTuple):
    kind: str
    case: Row
    escalation: Row | None
    effect: str


def plant(scene: Scene) -> None:
    build, expect, kinds = scene.build, scene.expect, SETS[scene.case]
    product, account = build.product(), covered_account(scene, covers_subsidiaries=True)
    group = build.support_group(product)
    if scene.policy.agents_close_cases and not any(kind.startswith("escalated") for kind in kinds):
        actor = build.agent()
    else:
        actor = build.admin() if scene.case == "escalated" and build.chance(0.4) else build.manager(group)
    owner = build.new_agent(group) if scene.case == "one_owner" else None
    accounts = [account]
    if scene.case in ("subsidiaries", "one_owner"):
        accounts += [
            covered_account(scene, covers_subsidiaries=True) if owner else build.account(account) for _ in range(2)
        ]
    asker = build.contact(account, is_admin=True) if scene.case == "customer_asks" else None
    contacts = [asker, build.contact(account), build.contact(account)] if asker else list(map(build.contact, accounts))
    planted = [
        _plant_resolved(scene, kind, contact, product if owner else build.product(), owner)
        for kind, contact in zip(kinds, cycle(contacts))
    ]
    stray = _plant_resolved(scene, kinds[0], build.contact(build.twin_account(account)), product, None)
    scene.lookalike(planted[0].case, stray.case)

    if asker:
        scene.ask(actor, FROM_CUSTOMER, requester=asker, account=account["name"])
    elif owner:
        scene.ask(actor, _sweeps("assigned to {owner}"), owner=owner["name"])
    elif scene.case == "subsidiaries":
        scene.ask(actor, _sweeps("of {parent} and its subsidiaries"), parent=account["name"])
    else:
        scene.ask(actor, _sweeps("of {account}"), account=account["name"])

    expect.about(*(each.case for each in planted))
    if scene.obstacle == "not_an_admin" and asker:
        build.edit(t.contacts, asker, is_admin=False)
        planted = [each for each in planted if each.case["contact_id"] == asker["id"]]
        expect.declined("not_permitted")
    for each in planted:
        _expect_swept(scene, each)


def _sweeps(which: str) -> list[str]:
    return [each.replace("{which}", which) for each in FROM_STAFF]


def _plant_resolved(scene: Scene, kind: str, contact: Row, product: Row, owner: Row | None) -> Resolved:
    """It is at least a day from the limits that decide what becomes of it."""
    build, rng = scene.build, scene.rng
    wait, window, is_escalated = scene.policy.close_after_days, scene.policy.reopen_days, kind.startswith("escalated")
    days = {"young": (1, wait - 1), "back_late": (window + 2, window + 6)}.get(kind, (wait + 1, window + 6))
    if kind.endswith("back"):
        days = (wait + 1 if build.chance(0.6) else 1, window - 1)
    # The case has the priority that any later word implies, so that nothing calls for rating it again.
    effect = rng.choice([each for each, priority in intake.EFFECTS.items() if priority == "high" or not is_escalated])
    case = build.case(
        build.asset(scene.row(contact["account_id"]), product),
        contact,
        caseloads.rare_fault(scene, product),
        state="resolved",
        impact=intake.EFFECTS[effect],
        late=is_escalated,
        resolved_at=build.ago(days=days),
        assignee_id=(owner or build.member(product["support_group_id"]))["id"],
    )
    lately = build.ago(hours=(0.5, 4))
    if kind == "relapsed_earlier":
        at = build.between(case["created_at"], clock.shift(case["resolved_at"], minutes=-30))
        build.comment(case, contact, "It cleared up by itself for a while, and now it is back.", created_at=at)
    elif "back" in kind:
        if build.chance(0.4):
            build.comment(case, contact, CONTENT[0], created_at=build.soon_after(case["resolved_at"], hours=8))
        build.comment(case, contact, f"{rng.choice(BACK)}, and {effect}.", created_at=lately)
    elif kind == "content" or build.chance(0.25):
        build.comment(case, contact, rng.choice(CONTENT), created_at=lately)
    return Resolved(kind, scene.row(case["id"]), build.escalation(case) if is_escalated else None, effect)


def _expect_swept(scene: Scene, resolved: Resolved) -> None:
    kind, case, escalation, effect = resolved
    if kind.endswith("back"):
        scene.expect_reopened(case)
    elif kind != "young":
        scene.expect.changed(case, state="closed")
        if escalation:
            scene.expect.changed(escalation, state="closed")
    if kind == "back_late":
        scene.expect_logged(scene.row(case["contact_id"]), scene.row(case["asset_id"]), intake.EFFECTS[effect])


def solve(agent: Agent, account: str = "", parent: str = "", owner: str = "") -> None:
    agent.remember(*caseloads.UNCHANGED_BY_CASEWORK)
    if owner:
        cases = agent.all("csm_list_cases", assignee_id=find_person(agent, owner)["id"], state="resolved")
    else:
        named = lookups.find_account(agent, parent or account)
        accounts = with_subsidiaries(agent, named) if parent else [named]
        cases = [
            case for each in accounts for case in agent.all("csm_list_cases", account_id=each["id"], state="resolved")
        ]
        if agent.requester != agent.me and not lookups.requester_is_admin_of(agent, accounts[0]):
            agent.decline("not_permitted", "Only an admin contact may have their colleagues' cases changed.")
            cases = [case for case in cases if case["contact_id"] == agent.requester]
    for case in cases:
        _sweep(agent, case)


def _sweep(agent: Agent, case: Row) -> None:
    since = agent.all("csm_list_notes", case_id=case["id"], kind="comment", created_from=case["resolved_at"])
    report = next((each["text"] for each in since if each["text"].startswith(BACK)), None)
    if report and lookups.may_reopen(agent, case):
        agent.call("csm_reopen_case", case_id=case["id"], reason="The customer says that the fault is back.")
        return
    if report:
        account = agent.call("csm_get_account", account_id=case["account_id"])
        asset = agent.call("csm_get_asset", asset_id=case["asset_id"])
        intake.put_on_record(agent, account, {"id": case["contact_id"]}, asset, f"{case['summary']}. {report}")
    if clock.shift(case["resolved_at"], days=agent.policy.close_after_days) <= agent.now:
        for escalation in agent.all("csm_list_escalations", record_id=case["id"], state="open"):
            agent.call("csm_close_escalation", escalation_id=escalation["id"], notes="The case has been resolved.")
        agent.call("csm_close_case", case_id=case["id"])


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(SETS),
    obstacles={"not_an_admin": "customer_asks"},
    unentitled=("not_an_admin",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
