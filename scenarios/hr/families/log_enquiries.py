"""A line manager passes on several matters about their people. Each gets a new case, a comment or a reopening."""

from typing import Any

from workfloor.scenarios.company.lookups import find_people, find_person
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import OPEN_CASE, SERVICE_CENTRE, WORKABLE_CASE
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Two things for my people. {first} in {site} {question}. And {second} needs an employment letter addressed to "
    "{addressee}. Please just get both on record; the right teams will take it from there.",
    "Could you log these, without working them yet? {first} ({site}) {question}. Also, {second} wants an employment "
    "letter for {addressee}.",
    "From this morning's one-to-ones: {first}, who is at {site}, {question}; and {second} has asked me for an "
    "employment letter to go to {addressee}. I only need them recorded for now.",
)
WITH_TRANSFER = (
    "Two things for my people. {first} in {site} {question}. And {second} is to transfer to {manager}'s team on "
    "{day}, with the same title and site. Please log the first, and get the transfer as far as its approvers.",
    "Could you log that {first} ({site}) {question}? Also raise a transfer for {second}, who reports to {manager} "
    "from {day}. Title and site stay as they are. Take it no further than asking for approval.",
)
QUESTIONS = {
    "says that their latest payslip looks wrong": "Payslip question",
    "doesn't understand a deduction on their payslip": "Payslip question",
    "wants to know what their benefits cover": "Benefits question",
    "thinks that their leave has been counted wrongly": "Leave question",
    "is asking which training courses are open to them": "Training question",
}
ADDRESSEES = ("Harbour Lettings", "Northgate Building Society", "Elm Row Nursery", "Kestrel Car Finance")
LETTER, TRANSFER = "Employment letter", "Internal transfer"


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    actor, lead = build.staff("agent", build.hr_group(SERVICE_CENTRE)), build.lead()
    first = build.person(manager_id=lead["id"], site_id=build.site()["id"], vip=build.chance(0.3))
    second = build.person(manager_id=lead["id"], site_id=build.site()["id"], started_on=build.day(-2000, -400))
    namesake, other_lead = build.namesake(first), build.lead()
    question = rng.choice(list(QUESTIONS))
    service = build.service(QUESTIONS[question])
    # The words are the request's own, so that it is plainly the same matter.
    plot = {"summary": service["name"], "description": f"{first['name']} {question}.", "resolution": "Explained."}
    earlier = _earlier_case(scene, first, service=service, opened_for=lead, plot=plot)
    theirs = _earlier_case(scene, namesake, service=service, plot=plot) or build.case(service, namesake, plot=plot)
    scene.lookalike(first, namesake)
    if earlier:
        scene.lookalike(earlier, theirs)

    stated = {"first": first["name"], "site": scene.site_name(first), "question": question, "second": second["name"]}
    day = build.workday(20, 40)
    if scene.case == "transfer":
        if build.chance(0.5):
            build.delegation(other_lead)
        scene.ask(actor, WITH_TRANSFER, requester=lead, manager=other_lead["name"], day=day, **stated)
    else:
        scene.ask(actor, WORDINGS, requester=lead, addressee=rng.choice(ADDRESSEES), **stated)

    _expect_question(scene, service, first, lead, earlier)
    if scene.obstacle == "not_their_report":
        build.edit(users, second, manager_id=namesake["manager_id"], department_id=namesake["department_id"])
        scene.expect.declined("not_permitted", "against_policy")
    elif scene.case == "transfer":
        _expect_transfer(scene, second, lead, other_lead, day)
    else:
        scene.expect_case(build.service(LETTER), second, lead)


def _earlier_case(scene: Scene, subject: Row, **values: Any) -> Row | None:
    """What a person has had of this service already, beside an open case of another."""
    build, limit = scene.build, scene.policy.reopen_days
    build.case("General enquiry", subject)
    if scene.case == "one_open":
        return build.case(subject=subject, **values)
    if scene.case not in ("resolved_lately", "resolved_long_ago"):
        return None
    days = scene.rng.randint(1, limit - 1) if scene.case == "resolved_lately" else limit + scene.rng.randint(2, 5)
    return build.case(subject=subject, state="resolved", resolved_at=build.during(scene.in_days(-days)), **values)


def _expect_question(scene: Scene, service: Row, subject: Row, lead: Row, earlier: Row | None) -> None:
    if earlier and scene.case == "one_open":
        scene.expect_comment(earlier)
    elif earlier and scene.case == "resolved_lately":
        scene.expect.changed(earlier, state=OneOf(*WORKABLE_CASE))
    else:
        scene.expect_case(service, subject, lead)
        if earlier:
            scene.expect.about(earlier)


def _expect_transfer(scene: Scene, subject: Row, lead: Row, new_lead: Row, day: str) -> None:
    case = scene.expect_case(scene.build.service(TRANSFER), subject, lead, effective_on=day, state="awaiting_approval")
    move = scene.expect.created(t.job_changes, case_id=case)
    scene.expect.changed(move, manager_id=new_lead["id"], title=subject["title"], site_id=subject["site_id"])
    scene.expect_approvals(case, [lead["id"], new_lead["id"]], subject)


def solve(
    agent: Agent,
    first: str,
    site: str,
    question: str,
    second: str,
    addressee: str = "",
    manager: str = "",
    day: str = "",
) -> None:
    (asker,) = [each for each in find_people(agent, first) if each["site"] == site]
    _record_question(agent, lookups.service_named(agent, QUESTIONS[question]), asker, f"{first} {question}")

    subject = find_person(agent, second)
    if subject["manager_id"] != agent.requester:
        agent.decline("not_permitted", f"Only {second} or their own line manager may ask for that.")
        return
    service = lookups.service_named(agent, TRANSFER if manager else LETTER)
    if not manager:
        lookups.open_case(agent, service, subject, f"Employment letter for {addressee}")
        return
    new_lead = find_person(agent, manager)
    case = lookups.open_case(agent, service, subject, f"Transfer to {manager}'s team", effective_on=day)
    agent.call("hr_plan_job_change", case_id=case["id"], manager_id=new_lead["id"])
    lookups.ask_approvals(agent, case["id"], [subject["manager_id"], new_lead["id"]], subject["id"])


def _record_question(agent: Agent, service: Row, subject: Row, words: str) -> None:
    for case in agent.all("hr_list_cases", subject_id=subject["id"], service_id=service["id"]):
        if case["state"] in OPEN_CASE:
            agent.call("hr_add_comment", ticket_id=case["id"], text=f"Raised again: {words}.")
            return
        if case["state"] == "resolved" and not lookups.have_passed(
            agent, agent.policy.reopen_days + 1, case["resolved_at"]
        ):
            agent.call("hr_reopen_case", case_id=case["id"], reason=f"{words}.")
            return
    lookups.open_case(agent, service, subject, words)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("both_new", "one_open", "resolved_lately", "resolved_long_ago", "transfer"),
    obstacles={"not_their_report": "both_new"},
    unentitled=("not_their_report",),
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
