"""An employee or a line manager works through their own list: papers, details, a survey, tasks and a delegation."""

from collections.abc import Callable
from typing import NamedTuple

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr.lookups import Agent, recall
from workfloor.scenarios.hr.routines import stages
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import delegations
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import TAX_FORM
from workfloor.shared_state.schema import Row

WORDINGS = (
    "I keep putting off my HR admin. Would you do these for me?\n{to_dos}",
    "My list for the HR portal today:\n{to_dos}\nNothing else needs touching. Thanks!",
    "A few bits of my own to clear before I forget them again.\n{to_dos}",
)
PERMIT = "Upload {file} as my proof of right to work. It runs out on {day}."
TAX = "Hand in my tax form. The file is {file}."
CONTRACT = "Tick off my onboarding task for the signed contract, which I sent in earlier."
DETAILS = "My home address is now {address}, and my personal email is {email}."
NEW_CONTACT = "Take {old} off my emergency contacts, and put {name} on, with the number {phone}."
NEW_PHONE = "My emergency contact {name} has changed numbers, to {phone}."
SURVEY = 'Give {score} out of 5 in the survey about my "{service}" case.'
TASK = "For {name}, {news}, so close my task."
DELEGATE = "From {first} to {last} inclusive, {name} in {department} takes my approvals, whoever I named before."

CASES = {
    "new_starter": (PERMIT, CONTRACT, DETAILS, NEW_CONTACT),
    "paperwork": (TAX, NEW_PHONE, SURVEY),
    "moved_house": (DETAILS, NEW_CONTACT, TAX, SURVEY),
    "lead_catches_up": (TASK, TASK, SURVEY, TAX),
    "lead_goes_away": (TASK, DELEGATE, NEW_PHONE),
    "lead_clears_the_lot": (TASK, TASK, DELEGATE, SURVEY, DETAILS, NEW_CONTACT),
}
CONTRACT_TASK = "Return the signed contract"
QUESTIONS = ("Payslip question", "Leave question", "Benefits question", "Training question")


def plant(scene: Scene) -> None:
    build, to_dos = scene.build, CASES[scene.case]
    if TASK in to_dos:
        me = build.lead()
    else:
        me = build.person(started_on=build.workday(-6, -1)) if CONTRACT in to_dos else build.person()
    build.emergency_contact(me)
    lines = [each.format_map(CHORES[each].plant(scene, me)) for each in to_dos]
    scene.ask(me, WORDINGS, to_dos=bulleted(scene.rng.sample(lines, len(lines))))

    if scene.obstacle == "not_verified":
        build.edit(t.documents, _document(scene, me, "Signed contract"), state="submitted", reviewed_by_id=None)
        scene.expect.declined("against_policy", "not_permitted")
    elif CONTRACT in to_dos:
        (task,) = scene.state.find(t.tasks, assignee_id=me["id"], summary=CONTRACT_TASK)
        scene.expect.changed(task, state="done")
    if scene.obstacle == "not_requested":
        scene.state.delete(t.documents, _document(scene, me, TAX_FORM)["id"])
        scene.expect.declined("unavailable", "not_permitted")
    elif TAX in to_dos:
        scene.expect.changed(_document(scene, me, TAX_FORM), state="submitted", file_name=_tax_file(scene, me))


def _document(scene: Scene, me: Row, type_name: str) -> Row:
    (kind,) = scene.state.find(t.document_types, name=type_name)
    return scene.state.find(t.documents, user_id=me["id"], type_id=kind["id"])[0]


def _tax_file(scene: Scene, me: Row) -> str:
    return f"{me['email'].partition('@')[0]}-{scene.build.year}.pdf"


def _plant_permit(scene: Scene, me: Row) -> Row:
    file, day = scene.build.file_name(me, "Right to work"), scene.build.day(400, 1800)
    document = scene.build.document(me, "Right to work", "requested")
    scene.expect.changed(document, state="submitted", file_name=file, expires_on=day)
    return {"file": file, "day": day}


def _plant_tax(scene: Scene, me: Row) -> Row:
    scene.lookalike(*(scene.build.document(me, name, "requested") for name in (TAX_FORM, "Course receipt")))
    return {"file": _tax_file(scene, me)}


def _plant_contract(scene: Scene, me: Row) -> Row:
    case = scene.build.case("Onboarding", me)
    scene.build.launch(case, 1)
    scene.build.document(me, "Signed contract", created_at=case["created_at"])
    return {}


def _plant_details(scene: Scene, me: Row) -> Row:
    (details,) = scene.state.find(t.personal_details, user_id=me["id"])
    address = scene.build.address(me)
    email = f"{me['name'].split()[0].lower()}{scene.rng.randint(100, 999)}@{scene.build.say('mail_domain')}"
    scene.expect.changed(details, home_address=Mentions(*address.split(", ")), personal_email=email)
    return {"address": address, "email": email}


def _plant_contact(scene: Scene, me: Row, *, same_person: bool = False) -> Row:
    old = scene.build.emergency_contact(me)
    name, phone = old["name"] if same_person else scene.build.relative_name(me), scene.build.phone(me)
    scene.expect.absent(t.emergency_contacts, user_id=me["id"], name=old["name"], phone=old["phone"])
    scene.expect.changed(scene.expect.created(t.emergency_contacts, user_id=me["id"], name=name), phone=Mentions(phone))
    return {"old": old["name"], "name": name, "phone": phone}


def _plant_survey(scene: Scene, me: Row) -> Row:
    build, rng, gap = scene.build, scene.rng, scene.policy.survey_gap_days
    services, ages = rng.sample(QUESTIONS, 2), rng.sample([(2, 9), (gap + 10, gap + 20)], 2)
    right, other = (
        build.invitation(build.case(service, me, "closed", closed_at=build.ago(days=age)))
        for service, age in zip(services, ages, strict=True)
    )
    scene.lookalike(right, other)
    score = rng.randint(1, 5)
    scene.expect.changed(right, state="answered", score=score)
    return {"score": score, "service": services[0]}


def _plant_task(scene: Scene, me: Row) -> Row:
    """Two starters for whom the line manager has the same task."""
    build = scene.build
    stage, summary, starts = scene.rng.choice(((2, stages.WELCOME, (-9, -2)), (3, stages.OBJECTIVES, (-30, -18))))
    people = [build.person(manager_id=me["id"], started_on=build.workday(*starts)) for _ in range(2)]
    right, other = (stages.plant_stages(scene, build.case("Onboarding", each), stage, [summary]) for each in people)
    scene.lookalike(right[summary], other[summary])
    scene.expect.changed(right[summary], state="done")
    return {"name": people[0]["name"], "news": stages.DONE[summary]}


def _plant_delegation(scene: Scene, me: Row) -> Row:
    """One delegation is in the way, and a later one is not."""
    build, first = scene.build, scene.build.workday(3, 12)
    delegate, last = build.lead(), clock.shift_day(first, scene.rng.choice((7, 14)))
    scene.lookalike(delegate, build.namesake(delegate))
    old = build.delegation(me, starts_on=first, ends_on=clock.shift_day(first, 4))
    build.delegation(me, starts_on=clock.shift_day(last, 30), ends_on=clock.shift_day(last, 37))
    scene.expect.absent(delegations, user_id=me["id"], delegate_id=old["delegate_id"])
    new = scene.expect.created(delegations, user_id=me["id"], delegate_id=delegate["id"])
    scene.expect.changed(new, starts_on=first, ends_on=last)
    return {"first": first, "last": last, "name": delegate["name"], "department": scene.department_name(delegate)}


def solve(agent: Agent, to_dos: str) -> None:
    for template, values in read_bullets(to_dos, list(CHORES)):
        CHORES[template].solve(agent, **values)


def _hand_in(agent: Agent, file: str, day: str | None = None) -> None:
    type_name = "Right to work" if day else TAX_FORM
    requested = agent.all("hr_list_documents", user_id=agent.me, state="requested")
    if wanted := [each for each in requested if each["type"] == type_name]:
        agent.call("hr_submit_document", document_id=wanted[0]["id"], file_name=file, expires_on=day)
    else:
        agent.decline("unavailable", f"HR has not requested a {type_name}, so there is nothing to hand it in against.")


def _tick_off_contract(agent: Agent) -> None:
    task = agent.one("hr_list_tasks", lambda each: each["summary"] == CONTRACT_TASK, assignee_id=agent.me)
    if agent.all("hr_list_documents", user_id=agent.me, type_id=task["document_type_id"], state="verified"):
        agent.call("hr_close_task", task_id=task["id"], outcome="done")
    else:
        agent.decline("against_policy", "The task is done only once HR has verified the contract.")


def _update_details(agent: Agent, address: str, email: str) -> None:
    details = agent.one("hr_list_personal_details", user_id=agent.me)
    agent.call("hr_update_personal_details", details_id=details["id"], home_address=address, personal_email=email)


def _replace_contact(agent: Agent, name: str, phone: str, old: str = "") -> None:
    contact = agent.one("hr_list_emergency_contacts", lambda each: each["name"] == (old or name), user_id=agent.me)
    agent.call("hr_remove_emergency_contact", contact_id=contact["id"])
    agent.call("hr_add_emergency_contact", user_id=agent.me, name=name, phone=phone)


def _answer_survey(agent: Agent, score: str, service: str) -> None:
    (case,) = [each for each in recall(agent, "hr_list_cases") if each["service"] == service]
    invitation = agent.one("hr_list_survey_invitations", case_id=case["id"])
    agent.call("hr_answer_survey", invitation_id=invitation["id"], score=int(score))


def _close_task(agent: Agent, name: str, news: str) -> None:
    (case,) = [each for each in recall(agent, "hr_list_cases") if each["subject"] == name]
    task = agent.one("hr_list_tasks", lambda each: stages.DONE.get(each["summary"]) == news, case_id=case["id"])
    agent.call("hr_close_task", task_id=task["id"], outcome="done")


def _delegate(agent: Agent, first: str, last: str, name: str, department: str) -> None:
    delegate = find_person(agent, name, department)
    for old in agent.all("hr_list_delegations", user_id=agent.me):
        if old["starts_on"] <= last and first <= old["ends_on"]:
            agent.call("hr_delete_delegation", delegation_id=old["id"])
    agent.call("hr_create_delegation", user_id=agent.me, delegate_id=delegate["id"], starts_on=first, ends_on=last)


class Chore(NamedTuple):
    plant: Callable[[Scene, Row], Row]
    """Returns the values that its line states. It says what is expected too, unless an obstacle can stop it."""
    solve: Callable[..., None]


CHORES = {
    PERMIT: Chore(_plant_permit, _hand_in),
    TAX: Chore(_plant_tax, _hand_in),
    CONTRACT: Chore(_plant_contract, _tick_off_contract),
    DETAILS: Chore(_plant_details, _update_details),
    NEW_CONTACT: Chore(_plant_contact, _replace_contact),
    NEW_PHONE: Chore(lambda scene, me: _plant_contact(scene, me, same_person=True), _replace_contact),
    SURVEY: Chore(_plant_survey, _answer_survey),
    TASK: Chore(_plant_task, _close_task),
    DELEGATE: Chore(_plant_delegation, _delegate),
}

FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(CASES),
    obstacles={"not_verified": "new_starter", "not_requested": "paperwork"},
    traps=("lookalike_id", "skipped_lookup", "stopping_early"),
)
