"""An account is escalated once enough of its cases are, and stood down only after all of them."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import asking, grounds
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import CASE_GROUNDS, OPEN_CASE
from workfloor.shared_state.schema import Row

ESCALATE = "escalate the account"
CASES_FIRST = "escalate each of its own cases that has grounds, and the account as well"
STAND_DOWN = "close the escalations on the account and on its cases"
AND_TIDY = f"{STAND_DOWN}, and close each of its resolved cases that is old enough"
AT_RISK = (
    "I think we could lose {account} if things go on like this. Please {wanted}.",
    "Bad call with {account} just now: they are talking to a competitor. Would you {wanted}?",
    "{account} needs senior eyes on it before the renewal. Can you {wanted}, please?",
)
CALM = (
    "I had lunch with {account} and the heat has gone out of it. Please {wanted}.",
    "We can stand down on {account}, I think. Would you {wanted}?",
    "{account} no longer belongs on the at-risk list. Time to {wanted}.",
)
MENDED = (
    "The {product} at {location} was mended this morning, and {account} confirm that the fault is gone. Resolve that "
    "case, and {wanted}.",
    "Good news from {account}: their {product} at {location} is fixed at last. Please resolve its case, then {wanted}.",
    "{account} have signed off the repair of the {product} at {location}. Would you mark the case resolved and "
    "{wanted}?",
)
REVIEW = (
    "Three accounts came up at the risk meeting: {first}, {second} and {third}. Escalate those that qualify as things "
    "stand, and leave their cases alone.",
    "Of {first}, {second} and {third}, please escalate each account that already meets the handbook's bar. Don't "
    "escalate any more cases to get one there.",
    "Watch list for this week: {first}; {second}; {third}. Whichever of these accounts can be escalated today, with no "
    "change to their cases, should be.",
)


def plant(scene: Scene) -> None:
    actor = scene.build.admin() if scene.build.chance(0.15) else scene.build.manager()
    if scene.case == "review":
        _plant_review(scene, actor)
    elif scene.case in ("ready", "cases_first"):
        _plant_at_risk(scene, actor)
    else:
        _plant_recovery(scene, actor)


def _troubled(scene: Scene, escalated: int) -> tuple[Row, list[Row]]:
    """An account with so many escalated cases, and a subsidiary whose escalated case does not count towards it."""
    build = scene.build
    account = grounds.covered_account(scene, build.account() if build.chance(0.6) else None)
    if account["parent_id"] and build.chance(0.4):
        build.team_member(account, "support_manager")
    cases = [grounds.plant_escalated(scene, build.asset(account)) for _ in range(escalated)]
    subsidiary = grounds.covered_account(scene, account)
    grounds.plant_escalated(scene, build.asset(subsidiary))
    scene.lookalike(account, subsidiary)
    scene.expect.about(account, *cases)
    return account, cases


def _plant_at_risk(scene: Scene, actor: Row) -> None:
    build, rng, needed = scene.build, scene.rng, scene.policy.account_escalations
    missing = rng.sample(CASE_GROUNDS, 2) if scene.case == "cases_first" else []
    account, escalated = _troubled(scene, needed - len(missing))
    due = {ground: grounds.plant_case(scene, ground, build.asset(account)) for ground in missing}
    calm = grounds.plant_case(scene, rng.choice(grounds.NEAR_MISSES), build.asset(account))
    requester, wanted = scene.responsible(account, "account_manager"), CASES_FIRST if due else ESCALATE
    scene.ask(actor, AT_RISK, requester=requester, account=account["name"], wanted=wanted)

    scene.expect.about(calm)
    if scene.obstacle == "one_resolved":
        grounds.settle(scene, escalated[0])
        scene.expect.declined("against_policy")
        return
    for ground, case in due.items():
        scene.expect_escalated(case, ground)
    _expect_at_risk(scene, account)


def _plant_review(scene: Scene, actor: Row) -> None:
    needed = scene.policy.account_escalations
    situations = ["ready", *scene.rng.sample(("ready", "one_short", "one_resolved"), 2)]
    scene.rng.shuffle(situations)
    accounts = []
    for situation in situations:
        account, cases = _troubled(scene, needed - (situation == "one_short"))
        if situation == "one_resolved":
            grounds.settle(scene, cases[0])
        accounts.append(account)
    first, second, third = (each["name"] for each in accounts)
    scene.ask(actor, REVIEW, requester=scene.build.head(), first=first, second=second, third=third)
    for situation, account in zip(situations, accounts, strict=True):
        if situation == "ready":
            _expect_at_risk(scene, account)


def _expect_at_risk(scene: Scene, account: Row) -> None:
    owner_id = scene.responsible(account, "support_manager")["id"]
    scene.expect.changed(scene.expect.created(t.escalations, record_id=account["id"]), owner_id=owner_id)
    scene.expect_notification(account, owner_id)


def _plant_recovery(scene: Scene, actor: Row) -> None:
    build, expect, wait = scene.build, scene.expect, scene.policy.close_after_days
    account = grounds.covered_account(scene)
    build.cover(twin := build.twin_account(account))
    ripe, fresh = (wait + 1, wait + 3), (0.5, wait - 1)
    spans = [fresh, ripe, *scene.rng.choices((fresh, ripe), k=scene.rng.randint(1, 2))]
    cases = [_resolved(scene, account, span) for span in spans]
    for span in spans:
        _resolved(scene, twin, span)
    stated = {"account": account["name"], "wanted": AND_TIDY if scene.case == "tidy_up" else STAND_DOWN}
    mended = None
    if scene.case == "last_fix":
        asset = build.asset(account, None, build.location(account))
        mended = grounds.plant_escalated(scene, asset)
        stated |= {name: scene.row(asset[f"{name}_id"])["name"] for name in ("product", "location")}
    raised_at = build.ago(days=(wait + 3.5, wait + 4.5))
    overall = build.escalation(account, created_at=raised_at)
    scene.lookalike(overall, build.escalation(twin, created_at=build.ago(days=(wait + 3.5, wait + 4.5))))
    scene.ask(actor, MENDED if mended else CALM, requester=scene.responsible(account, "account_manager"), **stated)

    expect.about(account, *cases)
    if scene.obstacle == "one_reopened":
        _reopen(scene, cases.pop(0))
        expect.declined("against_policy")
    else:
        expect.changed(overall, state="closed")
    if mended:
        scene.expect_resolved(mended)
    for case in [*cases, mended] if mended else cases:
        expect.changed(build.pick(t.escalations, record_id=case["id"]), state="closed")
        if scene.case == "tidy_up" and clock.shift(case["resolved_at"], days=wait) < build.now:
            expect.changed(case, state="closed")


def _resolved(scene: Scene, account: Row, days_ago: tuple[float, float]) -> Row:
    """A case that was resolved late, and whose escalation is still open."""
    build = scene.build
    dates: Row = {"created_at": build.ago(days=(28, 35)), "resolved_at": build.ago(days=days_ago)}
    case = build.case(build.asset(account), state="resolved", impact="high", late=True, **dates)
    build.escalation(case)
    return case


def _reopen(scene: Scene, case: Row) -> None:
    build, at = scene.build, scene.build.ago(hours=(1, 3))
    undone = dict.fromkeys(("resolution_code", "resolution_notes", "resolved_at"))
    case = build.edit(t.cases, case, state="in_progress", reopen_count=1, **undone)
    build.comment(case, scene.row(case["contact_id"]), f"Reopened: {build.say('came_back')}", created_at=at)
    build.sla(case, "resolution", at)


def solve(agent: Agent, wanted: str | None = None, **stated: str) -> None:
    if wanted is None:
        for place in ("first", "second", "third"):
            account_id = lookups.find_account(agent, stated[place])["id"]
            _escalate_if_due(agent, account_id, agent.all("csm_list_cases", account_id=account_id, open=True))
        return
    account_id = lookups.find_account(agent, stated["account"])["id"]
    if wanted in (ESCALATE, CASES_FIRST):
        cases = agent.all("csm_list_cases", account_id=account_id, open=True)
        if wanted == CASES_FIRST:
            grounds.escalate_those_due(agent, cases)
        if not _escalate_if_due(agent, account_id, cases):
            agent.decline("against_policy", "Too few of the account's own open cases are escalated.")
        return
    if "product" in stated:
        case = asking.case_at(agent, account_id, stated["product"], stated["location"], open=True)
        agent.call("csm_resolve_case", case_id=case["id"], resolution_code="fixed", resolution_notes="It is mended.")
    _stand_down(agent, account_id, tidy=wanted == AND_TIDY)


def _escalate_if_due(agent: Agent, account_id: str, open_cases: list[Row]) -> bool:
    escalated = [case for case in open_cases if grounds.open_escalation(agent, case["id"])]
    if len(escalated) < agent.policy.account_escalations:
        return False
    owner_id = lookups.responsible(agent, account_id, "support_manager")
    why = f"{len(escalated)} of its open cases are escalated."
    agent.call("csm_escalate_account", account_id=account_id, justification=why, owner_id=owner_id)
    lookups.notify(agent, owner_id, account_id, "The account has been escalated to you.")
    return True


def _stand_down(agent: Agent, account_id: str, *, tidy: bool) -> None:
    still_open = []
    for case in agent.all("csm_list_cases", account_id=account_id):
        if case["state"] in OPEN_CASE:
            still_open.append(case["id"])
            continue
        grounds.close_escalation(agent, case["id"])
        if tidy and clock.shift(case["resolved_at"], days=agent.policy.close_after_days) <= agent.now:
            agent.call("csm_close_case", case_id=case["id"])
    if still_open:
        agent.decline("against_policy", f"While {', '.join(still_open)} is open, it and the account stay escalated.")
    else:
        grounds.close_escalation(agent, account_id)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("ready", "cases_first", "review", "stand_down", "last_fix", "tidy_up"),
    obstacles={"one_resolved": "ready", "one_reopened": "stand_down"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
