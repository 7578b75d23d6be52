"""Pay is to go to another account. One person enters it, and another activates it after approval and a wait."""

from typing import Any

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import proposals
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.company.tables import delegations
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE, WORKABLE_CASE
from workfloor.shared_state.schema import Row

SWITCHED = (
    "I've moved to {bank}, and the account is {number}. Could you get the change of my pay account under way?",
    "My old account is closing. Please start whatever it takes to have my salary go to {number} at {bank}.",
    "New bank details for my wages: {bank}, {number}. Take the change as far as it can go today, please.",
)
CORRECTED = (
    "The account on {case} was typed in wrongly. It should be {number}, at {bank}. Please put it right, starting the "
    "change over only if there's no other way.",
    "Pay mustn't go to the number that's on {case}. The right one is {number} with {bank}. Use the same case if you "
    "still can, and otherwise replace it.",
)
QUEUE = (
    "Could you be the second pair of hands on the bank changes assigned to me? Activate each one that you're able to "
    "today and resolve its case. Any that you can't yet, or can't yourself, just leave with me.",
    "Several people are waiting for their pay to move to a new account. Of the cases I hold, please finish and resolve "
    "those that the rules let you finish now. I'm not asking for the others; I'll see to them later.",
)
NAMED = (
    "{first} and {second} have both rung about their new bank accounts. The cases are assigned to me. Please make "
    "both live and resolve them.",
    "Would you activate the new accounts on my cases for {first} and {second}, then mark the cases resolved?",
)
SERVICE = "Bank details change"
NOT_READY = ("too_soon", "unapproved", "entered_by_actor")


def plant(scene: Scene) -> None:
    payroll = scene.build.hr_group("HR Payroll")
    if scene.build.chance(0.4) and not scene.state.first(delegations, user_id=payroll["manager_id"]):
        scene.build.delegation(scene.user(payroll["manager_id"]))
    if scene.case in ("queue", "long_queue", "named"):
        _plant_activations(scene, payroll)
    else:
        _plant_entry(scene, payroll)


def _plant_entry(scene: Scene, payroll: Row) -> None:
    build = scene.build
    lead = build.lead(vip=build.chance(0.3))
    report = build.person(manager_id=lead["id"])
    asker = report if scene.case == "own" else lead
    namesake = build.namesake(asker)
    by_self = scene.case == "own" or (scene.case == "corrected_after_approval" and build.chance(0.5))
    actor = asker if by_self else build.staff("agent", build.hr_group(SERVICE_CENTRE))
    bank, number = build.say("bank"), build.account_number()
    scene.lookalike(asker, namesake)
    # These date from today, so no delegation has begun or ended since their approver was asked.
    theirs = _waiting_change(scene, namesake, "unapproved", created_at=build.ago(hours=(1, 3)))
    if scene.case in ("own", "phoned_in"):
        scene.ask(actor, SWITCHED, requester=asker, bank=bank, number=number)
        _expect_new_case(scene, asker, bank, number)
        return

    mistyped = {"bank_name": bank, "account_number": f"{number[:-1]}{(int(number[-1]) + 3) % 10}"}
    plot = "unapproved" if scene.case == "corrected" else "approved"
    case = _waiting_change(scene, asker, plot, created_at=build.ago(hours=(1, 3)))
    account = build.edit(t.bank_accounts, _account_on(scene, case), **mistyped)
    scene.lookalike(case, theirs)
    scene.ask(actor, CORRECTED, requester=asker, case=case["id"], bank=bank, number=number)
    if scene.obstacle == "someone_elses":
        build.edit(t.cases, case, subject_id=report["id"], opened_for_id=report["id"], created_by_id=report["id"])
        build.edit(t.bank_accounts, account, user_id=report["id"], entered_by_id=report["id"])
        scene.expect.about(case)
        scene.expect.declined("not_permitted", "against_policy")
    elif scene.case == "corrected":
        proposals.expect_entered(scene, t.bank_accounts, case, asker, bank_name=Mentions(bank), account_number=number)
        scene.expect.changed(case, state="awaiting_approval")
    else:
        scene.expect_cancelled(case)
        _expect_new_case(scene, asker, bank, number)


def _plant_activations(scene: Scene, payroll: Row) -> None:
    build, rng = scene.build, scene.rng
    role = rng.choice(("agent", "agent", "manager"))
    actor = build.staff(role, payroll if role == "agent" else None)
    owner = build.new_staff("agent", payroll, skills=[build.skill_for(SERVICE)])
    people = [build.person() for _ in range({"named": 2, "queue": 3, "long_queue": 5}[scene.case])]
    ready = [_waiting_change(scene, each, "ready", assignee_id=owner["id"]) for each in people]
    scene.lookalike(ready[0], _waiting_change(scene, build.namesake(people[0]), "ready"))
    for plot in ("ready",) if scene.case == "named" else rng.sample(NOT_READY, 2 if scene.case == "queue" else 3):
        other = _waiting_change(scene, build.person(), plot, assignee_id=owner["id"])
        if plot == "entered_by_actor":
            _entered_by(scene, other, actor)
        if scene.case != "named":
            scene.expect.about(other)
    if scene.case == "named":
        first, second = rng.sample([each["name"] for each in people], 2)
        scene.ask(actor, NAMED, requester=owner, first=first, second=second)
    else:
        scene.ask(actor, QUEUE, requester=owner)

    if scene.obstacle == "own_entry":
        _entered_by(scene, ready[-1], actor)
        scene.expect.about(ready.pop())
        scene.expect.declined("against_policy", "not_permitted")
    for case in ready:
        run_id = scene.pay_run(scene.user(case["subject_id"]))
        scene.expect.changed(_account_on(scene, case), state="current", pay_run_id=run_id)
        scene.expect_notification(case, case["subject_id"])
        scene.expect.changed(case, state="resolved")


def _waiting_change(scene: Scene, subject: Row, plot: str, **values: Any) -> Row:
    """A case with a pending account. Unless the plot says otherwise, it is approved and has waited long enough."""
    build, wait = scene.build, scene.policy.bank_wait_days
    days = wait - 1 if plot == "too_soon" else wait + scene.rng.choice((0, 0, 1, 3))
    made = {"created_at": build.during(scene.in_days(-days)), "created_by_id": subject["id"]}
    case = build.case(SERVICE, subject, **made | values)
    build.bank_account(case)
    build.approvals(case, "pending" if plot == "unapproved" else "approved")
    return build.fresh(case)


def _account_on(scene: Scene, case: Row) -> Row:
    return scene.state.find(t.bank_accounts, case_id=case["id"])[0]


def _entered_by(scene: Scene, case: Row, person: Row) -> None:
    scene.build.edit(t.bank_accounts, _account_on(scene, case), entered_by_id=person["id"])


def _expect_new_case(scene: Scene, person: Row, bank: str, number: str) -> None:
    service = scene.build.service(SERVICE)
    case = scene.expect_case(service, person, person, state="awaiting_approval")
    proposals.expect_entered(scene, t.bank_accounts, case, person, bank_name=Mentions(bank), account_number=number)
    scene.expect_approvals(case, [scene.group(queries.route(scene.state, service, person["id"]))["manager_id"]], person)


def solve(agent: Agent, bank: str = "", number: str = "", case: str = "", first: str = "", second: str = "") -> None:
    service = lookups.service_named(agent, SERVICE)
    if number:
        _enter(agent, service, bank, number, case)
        return
    for held in agent.all("hr_list_cases", assignee_id=agent.requester, service_id=service["id"], open=True):
        if first and held["subject"] not in (first, second):
            continue
        if not _activate(agent, held) and first:
            agent.decline("against_policy", f"I entered the account on {held['id']}, so a colleague must activate it.")


def _enter(agent: Agent, service: Row, bank: str, number: str, case_id: str) -> None:
    if case_id:
        earlier = [agent.call("hr_get_case", case_id=case_id)]
    else:
        earlier = agent.all("hr_list_cases", subject_id=agent.requester, service_id=service["id"], open=True)
    if earlier and earlier[0]["subject_id"] != agent.requester:
        agent.decline("not_permitted", "Only the person who is paid into an account may ask to change it.")
        return
    person = lookups.get_user(agent, agent.requester)
    case, asked = proposals.make_way(agent, next(iter(earlier), None), service, person)
    agent.call("hr_add_bank_account", case_id=case["id"], bank_name=bank, account_number=number)
    if not asked:
        lookups.ask_approvals(agent, case["id"], lookups.service_approver(agent, case, service, person), person["id"])


def _activate(agent: Agent, case: Row) -> bool:
    if case["state"] not in WORKABLE_CASE:
        return False
    account = agent.one("hr_list_bank_accounts", case_id=case["id"], state="pending")
    has_waited = lookups.have_passed(agent, agent.policy.bank_wait_days, account["entered_on"])
    if account["entered_by_id"] == agent.me or not has_waited or not lookups.is_approved(agent, case["id"]):
        return False
    run_id = lookups.pay_run(agent, lookups.get_user(agent, case["subject_id"]))
    agent.call("hr_activate_bank_account", bank_account_id=account["id"], pay_run_id=run_id)
    lookups.notify(agent, case["subject_id"], case["id"], "Your pay now goes to your new account.")
    lookups.resolve(agent, case["id"], "The new account is active.")
    return True


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("own", "phoned_in", "corrected", "corrected_after_approval", "queue", "long_queue", "named"),
    obstacles={"someone_elses": "corrected", "own_entry": "named"},
    unentitled=("someone_elses",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
