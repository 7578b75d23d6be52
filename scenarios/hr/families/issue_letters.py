"""Waiting letters are issued once approved, with pay only where its owner wants it, and their cases are resolved."""

from workfloor.scenarios.company.lookups import find_people, find_person
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import route
from workfloor.shared_state.schema import Row

QUEUE = (
    "Please work through the open letter cases assigned to {owner}. Issue each letter that can go out, as the person "
    "last asked for it, and resolve its case. One that may not show pay goes without. Ask for any approval that nobody "
    "has asked for, and leave alone whatever is still waiting on someone.",
    "There's a backlog of letters on the open cases assigned to {owner}. Get out all that you can and resolve those "
    "cases, leaving pay off where it isn't allowed. If an approval was never requested, request it; anything else "
    "that still needs an answer from someone can wait.",
    "Can you clear the letter cases that are assigned to {owner}? Each should end up issued and resolved, unless it "
    "still lacks an answer or an approval. Send for any approval that was overlooked, and drop the salary from a "
    "letter that mustn't have it.",
)
CHASING = (
    "{first} and {second}, both in {site}, are still waiting for their employment letters. Please issue them as they "
    "asked, and resolve the cases.",
    "Could you get the employment letters out today for {first} and {second} at {site}? It's all in their cases, which "
    "can then be resolved.",
)
OWN = (
    "I need two letters today: the visa one that I asked for earlier, and a new employment letter to {addressee}{pay}. "
    "Please issue them and resolve the cases.",
    "Please issue my visa letter, which is on a case already. I also want an employment letter for {addressee}{pay}. "
    "Each case can be resolved once its letter is out.",
)
EMPLOYMENT, VISA, REFERENCE = "Employment letter", "Visa support letter", "Reference letter"
FIRMS = ("Harbour Lettings", "Northgate Building Society", "Kestrel Car Finance", "Ashdown Homes", "Pennant Bank")
CONSULATES = ("Consulate of Brazil", "Embassy of Vietnam", "Consulate of China")
SHOW_PAY, HIDE_PAY = "It needs to state the salary.", "On second thoughts, please leave my salary off it."
SHOWING = ", stating my salary"
QUEUES = {
    "pay_or_not": ("plain", "pay", "pay_by_manager", "reference"),
    "second_thoughts": ("pay_dropped", "readdressed", "pay", "unanswered"),
    "approvals": ("visa", "visa_pending", "visa_unasked", "pay_by_manager"),
    "half_done": ("issued", "answered", "unanswered", "pay", "visa"),
    "backlog": ("pay", "pay_by_manager", "pay_dropped", "readdressed", "reference", "visa", "visa_unasked", "issued"),
}
"""What is special about each case."""


def plant(scene: Scene) -> None:
    build, rng, site = scene.build, scene.rng, scene.build.site()
    lead = build.lead(site_id=site["id"])
    group = scene.group(route(scene.state, build.service(EMPLOYMENT), lead["id"]))
    owner = build.new_staff(build.weighted({"agent": 4, "manager": 1}), group, skills=[build.skill_for(VISA)])
    situations = QUEUES.get(scene.case) or {"chased": ("pay", "plain"), "own": ("visa",)}[scene.case]
    if build.chance(0.5) and scene.case in QUEUES:
        build.delegation(lead)
    people = build.reports(lead, len(situations), site_id=site["id"])
    cases = [_letter_case(scene, person, each, owner) for person, each in zip(people, situations, strict=True)]
    namesake = build.namesake(people[0])
    theirs, _ = _letter_case(scene, namesake, "pay", None)
    scene.lookalike(cases[0][0], theirs)

    if scene.case == "own":
        addressee, pay = rng.choice(FIRMS), rng.choice((SHOWING, SHOWING, ""))
        scene.ask(owner, OWN, requester=people[0], addressee=addressee, pay=pay)
        opened = scene.expect_case(build.service(EMPLOYMENT), people[0], people[0], state="resolved")
        _expect_letter(scene, opened, people[0], {"type": EMPLOYMENT, "addressee": addressee, "shows_pay": bool(pay)})
    elif scene.case == "chased":
        first, second = rng.sample([each["name"] for each in people], 2)
        scene.ask(owner, CHASING, requester=lead, first=first, second=second, site=site["name"])
    else:
        build.case("Workplace adjustment", people[0], assignee_id=owner["id"])
        actor = build.staff("agent", group) if scene.case in ("backlog", "approvals") else owner
        scene.ask(actor, QUEUE, owner="me" if actor is owner else owner["name"])

    if scene.obstacle:
        _obstruct(scene, cases.pop()[0], namesake)
    for (case, letter), person, situation in zip(cases, people, situations, strict=False):
        scene.expect.about(case)
        if situation == "visa_unasked":
            scene.expect_approvals(case, [lead["id"]], person)
        elif situation not in ("visa_pending", "unanswered"):
            scene.expect.changed(case, state="resolved", **{"suspend_reason": None} if situation == "answered" else {})
            if situation != "issued":
                _expect_letter(scene, case, person, letter)


def _letter_case(scene: Scene, person: Row, situation: str, owner: Row | None) -> tuple[Row, Row]:
    """A case, and the letter that it calls for."""
    build, is_visa = scene.build, situation.startswith("visa")
    kind = VISA if is_visa else REFERENCE if situation == "reference" else EMPLOYMENT
    addressee, earlier = scene.rng.sample(CONSULATES if is_visa else FIRMS, 2)
    is_held = situation in ("answered", "unanswered")
    to = "" if is_held else f", addressed to {earlier if situation == 'readdressed' else addressee}"
    pay = f" {SHOW_PAY}" if situation.startswith("pay") else ""
    plot = {"summary": f"{kind} for {person['name']}", "description": f"{kind} wanted for {person['name']}{to}.{pay}"}
    asker = scene.user(person["manager_id"]) if situation == "pay_by_manager" else person
    values: Row = {"created_at": build.ago(days=(3, 8)), **({"assignee_id": owner["id"]} if owner else {})}
    state = "suspended" if is_held else "in_progress"
    case = build.case(VISA if is_visa else EMPLOYMENT, person, state, asker, plot=plot, **values)
    if is_held:
        build.note(case, text="To whom should the letter be addressed?", created_at=case["suspended_at"])
    if situation in ("answered", "readdressed"):
        build.note(case, author=person, text=f"I have checked, and the letter should go to {addressee}.")
    elif situation == "pay_dropped":
        build.note(case, author=person, text=HIDE_PAY)
    elif situation in ("visa", "visa_pending"):
        build.approvals(case, "approved" if situation == "visa" else "pending")
    elif situation == "issued":
        issued = {"created_by_id": case["assignee_id"], "created_at": build.ago(days=(1, 2))}
        build.document(person, kind, case_id=case["id"], addressee=addressee, **issued)
    return case, {"type": kind, "addressee": addressee, "shows_pay": situation == "pay"}


def _obstruct(scene: Scene, case: Row, namesake: Row) -> None:
    build = scene.build
    scene.expect.about(case)
    if scene.obstacle == "not_approved":
        (approval,) = scene.state.find(t.approvals, ticket_id=case["id"])
        build.edit(t.approvals, approval, state="pending", decided_at=None, comment=None)
        build.edit(t.cases, case, state="awaiting_approval")
        scene.expect.declined("against_policy")
    else:
        elsewhere = {name: namesake[name] for name in ("manager_id", "department_id")}
        build.edit(users, scene.user(case["subject_id"]), **elsewhere)
        scene.expect.declined("not_permitted", "against_policy")


def _expect_letter(scene: Scene, case: Row | NewRow, person: Row, letter: Row) -> None:
    issued = scene.expect.created(t.documents, user_id=person["id"], case_id=id_of(case))
    type_id = scene.build.document_type(letter["type"])["id"]
    scene.expect.changed(
        issued, type_id=type_id, addressee=Mentions(letter["addressee"]), shows_pay=letter["shows_pay"]
    )


def solve(agent: Agent, owner: str = "", site: str = "", addressee: str = "", pay: str = "", **names: str) -> None:
    if owner:
        assignee_id = agent.me if owner == "me" else find_person(agent, owner)["id"]
        for case in agent.all("hr_list_cases", assignee_id=assignee_id, open=True):
            if lookups.service_of(agent, case)["kind"] == "letter" and case["state"] != "awaiting_approval":
                _work(agent, case)
    for name in names.values():
        (person,) = [each for each in find_people(agent, name) if each["site"] == site]
        if person["manager_id"] == agent.requester:
            _work(agent, agent.one("hr_list_cases", subject_id=person["id"], open=True))
        else:
            agent.decline("not_permitted", f"Only {name} or their own line manager may ask for that letter.")
    if addressee:
        visa = agent.one("hr_list_cases", subject_id=agent.requester, open=True)
        if visa["state"] == "awaiting_approval":
            agent.decline("against_policy", "The visa letter has not been approved yet.")
        else:
            _work(agent, visa)
        service, subject = lookups.service_named(agent, EMPLOYMENT), lookups.get_user(agent, agent.requester)
        case = lookups.open_case(agent, service, subject, f"Employment letter for {addressee}")
        _issue(agent, case, EMPLOYMENT, addressee, shows_pay=bool(pay))


def _work(agent: Agent, case: Row) -> None:
    if agent.all("hr_list_documents", case_id=case["id"]):
        lookups.resolve(agent, case["id"], "The letter has been issued.")
        return
    if lookups.service_of(agent, case)["approver"] != "none" and not lookups.is_approved(agent, case["id"]):
        subject = lookups.get_user(agent, case["subject_id"])
        lookups.ask_approvals(agent, case["id"], [subject["manager_id"]], subject["id"])
        return
    asked = agent.call("hr_get_case", case_id=case["id"])["description"]
    said = [asked, *(each["text"] for each in agent.all("hr_list_notes", ticket_id=case["id"]))]
    addressees = [each for text in said for each in (*FIRMS, *CONSULATES) if each in text]
    if not addressees:
        return
    if case["state"] == "suspended":
        agent.call("hr_resume_case", case_id=case["id"])
    kind = next(each for each in (EMPLOYMENT, VISA, REFERENCE) if each in asked)
    wants_pay = SHOW_PAY in asked and HIDE_PAY not in said
    _issue(agent, case, kind, addressees[-1], shows_pay=wants_pay and case["opened_for_id"] == case["subject_id"])


def _issue(agent: Agent, case: Row, kind: str, addressee: str, *, shows_pay: bool) -> None:
    type_id = lookups.recall_one(agent, "hr_list_document_types", name=kind)["id"]
    agent.call("hr_issue_letter", case_id=case["id"], type_id=type_id, addressee=addressee, shows_pay=shows_pay)
    lookups.resolve(agent, case["id"], "The letter has been issued.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=(*QUEUES, "chased", "own"),
    obstacles={"not_their_report": "chased", "not_approved": "own"},
    unentitled=("not_their_report",),
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
