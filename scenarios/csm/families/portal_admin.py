"""A customer's admin contact decides the registrations that wait on the portal, and keeps the account's contacts."""

from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import newcomers
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

OPENINGS = (
    "People keep telling me that they signed up for the support portal and heard nothing. Please decide all our "
    "waiting registrations: let in whoever the rules allow, and turn down the others.",
    "Portal housekeeping for our account. Approve or reject each pending registration, as the supplier's rules say.",
    "I've let the sign-ups for our account pile up, sorry. Can you clear the lot, accepting those that qualify and "
    "refusing those that don't?",
)
FURTHER = {
    "queue_alone": "",
    "exceptions": " Two exceptions: reject {temp}, who was only a temp, and leave {undecided} waiting until I've "
    "spoken to them.",
    "new_admin": " {applicant} is among them, and should get admin rights as well.",
    "new_primary": " Also, {new_primary} replaces me as our main contact. I'm staying on as an admin.",
    "stepping_down": " It's my last job of this kind: {new_primary} is our main contact from today, and I am to be an "
    "ordinary contact, without {rights} rights.",
    "fewer_admins": " And our auditors say that we have too many admins. Of our current contacts, only {deputy} and I "
    "should be admins.",
    "details": " While you're there: {colleague} is now {new_title}, on {phone}. And please add {recruit} ({title}, "
    "{email}), who hasn't signed up.",
}


def plant(scene: Scene) -> None:
    build, expect = scene.build, scene.expect
    account = build.account(build.account() if build.chance(0.3) else None)
    actor = build.contact(account, is_admin=True) if scene.case == "queue_alone" else build.primary(account)
    colleague = build.contact(account)
    sound, unsound = _plant_queue(scene, account)
    decisions = {each["id"]: "approved" for each in sound} | {each["id"]: "rejected" for each in unsound}
    stated: dict[str, str] = {}
    if scene.case == "exceptions":
        stated = {"temp": sound[0]["name"], "undecided": sound[1]["name"]}
        decisions |= {sound[0]["id"]: "rejected", sound[1]["id"]: "pending"}
    elif scene.case == "new_admin":
        stated = {"applicant": sound[0]["name"]}
    elif scene.case != "queue_alone":
        scene.lookalike(colleague, build.contact(account, name=colleague["name"], active=False))
        stated = _plant_upkeep(scene, account, actor, colleague)
    webmail = newcomers.unrecorded(scene, build.registration(account, outside=True, name=sound[0]["name"]))["email"]
    scene.ask(actor, [each + FURTHER[scene.case] for each in OPENINGS], requester=actor, **stated)

    if scene.obstacle == "not_an_admin":
        build.edit(t.contacts, actor, is_admin=False)
        expect.about(account)
        expect.declined("not_permitted")
        return
    if scene.obstacle == "private_address":
        build.edit(t.registrations, sound[0], email=webmail)
        decisions[sound[0]["id"]] = "rejected"
        expect.declined("against_policy", "unavailable")
    elif scene.case == "new_admin":
        expect.changed(newcomers.expect_contact(scene, account["id"], sound[0]), is_admin=True)
    for key, decision in decisions.items():
        expect.changed(scene.row(key), state=decision)


def _plant_queue(scene: Scene, account: Row) -> tuple[list[Row], list[Row]]:
    """The pending registrations that the handbook lets in, and those that it does not."""
    build, rng, domain = scene.build, scene.rng, account["domain"]
    sound = [build.registration(account) for _ in range(rng.randint(4, 6))]
    unsound = [build.registration(account, outside=True)]
    near_misses = (f"mail.{domain}", domain.replace("-", ""), domain.replace(".example", "-group.example"))
    for near_miss in rng.sample(near_misses, rng.randint(1, 2)):
        made = build.registration(account)
        unsound.append(build.edit(t.registrations, made, email=made["email"].replace(domain, near_miss)))
    for _ in range(rng.randint(1, 2)):
        known = build.contact(account)
        given, family = known["name"].split(" ", 1)
        name = rng.choice((known["name"], f"{given[0]}. {family}"))
        unsound.append(build.registration(account, name=name, title=known["title"], email=known["email"]))
    build.registration(account, outside=True, state="rejected")
    for right, wrong in zip(sound, unsound, strict=False):
        scene.lookalike(right, wrong)
    return sound, unsound


def _plant_upkeep(scene: Scene, account: Row, actor: Row, colleague: Row) -> dict[str, str]:
    """Expects the changes to existing contacts, and returns what the request states about them."""
    build, rng, expect = scene.build, scene.rng, scene.expect
    if scene.case == "fewer_admins":
        for _ in range(rng.randint(2, 4)):
            expect.changed(build.contact(account, is_admin=True), is_admin=False)
        build.edit(t.contacts, colleague, is_admin=True)
        return {"deputy": colleague["name"]}
    if scene.case == "details":
        new_title = rng.choice([each for each in build.trade["titles"] if each != colleague["title"]])
        phone = f"555 {rng.randint(100, 999)} {rng.randint(1000, 9999)}"
        expect.changed(colleague, title=new_title, phone=phone)
        recruit = newcomers.unrecorded(scene, build.contact(account))
        newcomers.expect_contact(scene, account["id"], recruit)
        changes = {"colleague": colleague["name"], "new_title": new_title, "phone": phone}
        return changes | {"recruit": recruit["name"], "title": recruit["title"], "email": recruit["email"]}
    expect.changed(colleague, is_primary=True, is_admin=True)
    expect.changed(actor, is_primary=False, is_admin=scene.case == "new_primary")
    return {"new_primary": colleague["name"]} | ({"rights": "admin"} if scene.case == "stepping_down" else {})


def solve(agent: Agent, temp: str = "", undecided: str = "", applicant: str = "", **upkeep: str) -> None:
    contacts = agent.all("csm_list_contacts")
    (me,) = (each for each in contacts if each["id"] == agent.me)
    if not me["is_admin"]:
        agent.decline("not_permitted", "Only an admin contact may decide registrations.")
        return
    domain = agent.call("csm_get_account", account_id=me["account_id"])["domain"]
    taken, admitted = {each["email"] for each in contacts}, {}
    for each in agent.all("csm_list_registrations", state="pending"):
        if each["name"] != undecided:
            is_sound = each["email"].endswith(f"@{domain}") and each["email"] not in taken and each["name"] != temp
            decision = "approved" if is_sound else "rejected"
            decided = agent.call("csm_decide_registration", registration_id=each["id"], decision=decision)
            admitted[each["name"]] = decided.get("contact_id")
    if applicant and admitted[applicant]:
        agent.call("csm_update_contact", contact_id=admitted[applicant], is_admin=True)
    elif applicant:
        agent.decline("against_policy", f"{applicant} registered from outside {domain}, and so cannot be a contact.")
    _keep_contacts(agent, me, {each["name"]: each for each in contacts if each["active"]}, upkeep)


def _keep_contacts(agent: Agent, me: Row, contacts: dict[str, Row], asked: dict[str, str]) -> None:
    def update(contact: Row, **values: object) -> None:
        agent.call("csm_update_contact", contact_id=contact["id"], **values)

    if "deputy" in asked:
        for name, contact in contacts.items():
            if contact["is_admin"] and name not in (me["name"], asked["deputy"]):
                update(contact, is_admin=False)
    if "colleague" in asked:
        update(contacts[asked["colleague"]], title=asked["new_title"], phone=asked["phone"])
        particulars = {"name": asked["recruit"], "title": asked["title"], "email": asked["email"]}
        agent.call("csm_create_contact", account_id=me["account_id"], **particulars)
    if "new_primary" in asked:
        update(contacts[asked["new_primary"]], is_primary=True, is_admin=True)
        # This comes last, since whoever gives up their rights can change nothing afterwards.
        update(me, is_primary=False, is_admin="rights" not in asked)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(FURTHER),
    obstacles={"not_an_admin": "queue_alone", "private_address": "new_admin"},
    traps=("skipped_lookup", "missed_follow_up", "stopping_early"),
)
