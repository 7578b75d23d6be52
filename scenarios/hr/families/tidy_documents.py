"""A team's documents are reviewed, held for a dispute, or purged once they have been kept for long enough."""

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import departments, role_assignments
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE, STAFF_ROLES
from workfloor.shared_state.schema import Row

REVIEW = (
    "The people who report to {reviewed} have been sending in their paperwork. Please check everything of theirs that "
    "is waiting to be looked at.",
    "Ahead of the audit, could you deal with each submitted document from {reviewed}'s direct reports?",
)
PURGE = (
    "Retention sweep: destroy whatever we no longer need to keep for the people who reported directly to {lead} and "
    "have left. Anything that has to stay, just leave.",
    "Could you go through the files of {lead}'s former direct reports, and purge the documents that may go by now? "
    "Only those, of course.",
)
WITH_HOLD = (
    "{disputed}, who used to report to {lead}, is taking us to a tribunal, so everything we still have of theirs must "
    "be preserved under a legal hold. For that manager's other former direct reports, purge whatever may go by now.",
    "Two jobs on the leavers who reported to {lead}. Put a legal hold on all that remains of {disputed}'s documents, "
    "as there's a claim coming. From the others' files, destroy just what we're free to destroy.",
)
WITH_RELEASE = (
    "The dispute with {settled} is over, so lift the holds on their documents. Then purge whatever is free to go for "
    "everyone who left from {lead}'s direct reports, them included.",
    "Legal have released {settled}'s file: none of it needs holding now. With that done, clear out the documents that "
    "we needn't keep for all the former direct reports of {lead}.",
)
ERASURE = (
    "{leaver}, formerly of {department}, has written to have their {first} and {second} destroyed. Please purge both.",
    "Please purge two documents that we hold for {leaver}, who left from {department}: the {first} and the {second}.",
)
HOLD = (
    "We've had a solicitor's letter about {held} in {department}. Please put every document of theirs on legal hold.",
    "{held} ({department}) is party to a dispute. Nothing in their file may be destroyed, so place it all under hold.",
)
SHORT_LIVED = ("Sick note", "Birth or marriage certificate", "Course receipt")
LETTERS = ("Employment letter", "Reference letter", "Visa support letter")
DAYS_GONE = (75, 130, 250, 400)
"""Each lies well between two of the types' keep_days."""


def plant(scene: Scene) -> None:
    build = scene.build
    if scene.case == "review":
        _plant_review(scene)
        return
    actor = build.staff(scene.rng.choice(("manager", "manager", "admin")))
    if scene.case == "hold":
        _plant_hold(scene, actor)
    else:
        (_plant_erasure if scene.case == "erasure" else _plant_sweep)(scene, actor, build.staff("agent"))


def _plant_review(scene: Scene) -> None:
    build, rng, lead = scene.build, scene.rng, scene.build.lead()
    actor = build.staff("agent", build.hr_group(SERVICE_CENTRE))
    team = build.reports(lead, 5)
    expiring = [build.document(each, "Right to work", "submitted") for each in team[:3]]
    others = [build.document(each, rng.choice(("Signed contract", "Tax form")), "submitted") for each in team[1:4]]
    build.edit(t.documents, expiring[0], expires_on=build.day(2, 20))
    expired = build.edit(t.documents, expiring[1], expires_on=build.day(-40, -1))
    given, family = team[3]["name"].split(maxsplit=1)
    shown = rng.choice((f"{given[0]}. {family}", f"{family} {given}", build.relative_name(team[3])))
    misnamed = build.edit(t.documents, others[2], name_shown=shown)
    build.document(team[4], "Right to work", "requested")
    build.document(team[4], "Signed contract")
    scene.lookalike(expiring[2], build.document(build.namesake(team[2]), "Right to work", "submitted"))
    scene.ask(actor, REVIEW, requester=build.staff("manager"), reviewed=lead["name"])
    for document in (*expiring, *others):
        scene.expect_review(document, "rejected" if document["id"] in (expired["id"], misnamed["id"]) else "verified")


def _plant_sweep(scene: Scene, actor: Row, requester: Row) -> None:
    build, lead = scene.build, scene.build.lead()
    leavers = [build.person(manager_id=lead["id"], **_gone(scene, days)) for days in DAYS_GONE]
    scene.rng.shuffle(leavers)
    files = [_file(scene, each) for each in leavers]
    _file(scene, build.person(manager_id=lead["id"]))
    namesake = build.namesake(leavers[2], **{name: leavers[2][name] for name in ("active", "started_on", "left_on")})
    scene.lookalike(files[2][0], _file(scene, namesake)[0])
    held = build.edit(t.documents, files[1][0], legal_hold=True)
    name = leavers[0]["name"]
    if scene.case == "sweep_with_hold":
        scene.ask(actor, WITH_HOLD, requester=requester, lead=lead["name"], disputed=name)
        for document in files.pop(0):
            scene.expect.changed(document, legal_hold=True)
    elif scene.case == "sweep_with_release":
        scene.ask(actor, WITH_RELEASE, requester=requester, lead=lead["name"], settled=name)
        for document in files[0]:
            scene.expect.changed(build.edit(t.documents, document, legal_hold=True), legal_hold=False)
    else:
        scene.ask(actor, PURGE, requester=requester, lead=lead["name"])
    for document in (each for file in files for each in file):
        left_on = scene.user(document["user_id"])["left_on"]
        keep_days = scene.state.get(t.document_types, document["type_id"])["keep_days"]
        if document["id"] != held["id"] and clock.shift_day(left_on, keep_days) < scene.state.today:
            scene.expect.changed(document, state="purged")


def _plant_erasure(scene: Scene, actor: Row, requester: Row) -> None:
    build, gone = scene.build, _gone(scene, 130)
    leaver = build.person(**gone)
    namesake, types = build.namesake(leaver, **gone), scene.rng.sample(SHORT_LIVED, 3)
    documents = [build.document(leaver, name) for name in types]
    build.document(leaver, "Signed contract")
    for document, name in zip(documents[:2], types, strict=False):
        scene.lookalike(document, build.document(namesake, name))
    stated = {"leaver": leaver["name"], "department": scene.department_name(leaver)}
    scene.ask(actor, ERASURE, requester=requester, first=types[0].lower(), second=types[1].lower(), **stated)
    scene.expect.changed(documents[0], state="purged")
    if scene.obstacle == "under_hold":
        build.edit(t.documents, documents[1], legal_hold=True)
        scene.expect.declined("against_policy")
    else:
        scene.expect.changed(documents[1], state="purged")


def _plant_hold(scene: Scene, actor: Row) -> None:
    build = scene.build
    # Someone outside HR's department is staff if they have the role, and only then.
    requester = build.person(department_id=build.pick(departments, name="Legal and Compliance")["id"])
    role, person = build.grant(requester, "agent"), build.person()
    documents = _file(scene, person)
    scene.lookalike(documents[0], _file(scene, build.namesake(person))[0])
    scene.ask(actor, HOLD, requester=requester, held=person["name"], department=scene.department_name(person))
    if scene.obstacle == "not_staff":
        scene.state.delete(role_assignments, role["id"])
        scene.expect.declined("not_permitted", "against_policy")
        return
    for document in documents:
        scene.expect.changed(document, legal_hold=True)


def _gone(scene: Scene, days: int) -> Row:
    """The columns of someone who left about so many days ago."""
    build = scene.build
    return {"active": False, "left_on": build.day(-days - 10, -days + 10), "started_on": build.day(-4000, -2000)}


def _file(scene: Scene, person: Row) -> list[Row]:
    """Four documents. The first is of a type that is kept for 60 days at most."""
    rng = scene.rng
    types = (rng.choice(SHORT_LIVED[:2]), SHORT_LIVED[2], rng.choice(LETTERS), "Signed contract")
    return [scene.build.document(person, name) for name in types]


def solve(agent: Agent, reviewed: str = "", lead: str = "", department: str = "", **named: str) -> None:
    if reviewed:
        for report in agent.all("hr_list_users", manager_id=find_person(agent, reviewed)["id"], active=True):
            for document in agent.all("hr_list_documents", user_id=report["id"], state="submitted"):
                lookups.review_document(agent, document)
    elif not any(each["role"] in STAFF_ROLES for each in agent.all("hr_list_roles", user_id=agent.requester)):
        agent.decline("not_permitted", "Only HR staff may ask for a purge or a hold.")
    elif lead:
        for leaver in agent.all("hr_list_users", manager_id=find_person(agent, lead)["id"], active=False):
            if leaver["name"] == named.get("disputed"):
                _hold_all(agent, leaver)
            else:
                _sweep(agent, leaver, release=leaver["name"] == named.get("settled"))
    elif "held" in named:
        _hold_all(agent, find_person(agent, named["held"], department))
    else:
        _erase(agent, department=department, **named)


def _hold_all(agent: Agent, person: Row) -> None:
    for document in agent.all("hr_list_documents", user_id=person["id"], legal_hold=False):
        agent.call("hr_set_legal_hold", document_id=document["id"], held=True)


def _sweep(agent: Agent, leaver: Row, *, release: bool) -> None:
    left_on = lookups.get_user(agent, leaver["id"])["left_on"]
    for document in agent.all("hr_list_documents", user_id=leaver["id"]):
        if release and document["legal_hold"]:
            agent.call("hr_set_legal_hold", document_id=document["id"], held=False)
        if (release or not document["legal_hold"]) and _is_past_keeping(agent, document, left_on):
            agent.call("hr_purge_document", document_id=document["id"])


def _erase(agent: Agent, leaver: str, department: str, first: str, second: str) -> None:
    person = agent.one("hr_list_users", lambda each: each["department"] == department, query=leaver, active=False)
    left_on = lookups.get_user(agent, person["id"])["left_on"]
    for document in agent.all("hr_list_documents", user_id=person["id"]):
        if document["type"].lower() not in (first, second):
            continue
        if document["legal_hold"] or not _is_past_keeping(agent, document, left_on):
            agent.decline("against_policy", f"{document['id']} must still be kept.")
        else:
            agent.call("hr_purge_document", document_id=document["id"])


def _is_past_keeping(agent: Agent, document: Row, left_on: str) -> bool:
    keep_days = lookups.recall_one(agent, "hr_list_document_types", id=document["type_id"])["keep_days"]
    return lookups.have_passed(agent, keep_days, left_on)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("review", "sweep", "sweep_with_hold", "sweep_with_release", "erasure", "hold"),
    obstacles={"under_hold": "erasure", "not_staff": "hold"},
    unentitled=("not_staff",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
