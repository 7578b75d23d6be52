"""A customer's contact has left: what they watch, report and look after is dealt with, and they are deactivated."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import newcomers
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.servers.assignment import OTHERWISE
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import INSTALLED, TIERS
from workfloor.shared_state.schema import Row

OPENINGS = (
    "Hello. {leaver} ({title}) left {account} last week. Please deactivate them as a contact.",
    "Leaver notice from {account}: {leaver}, {title}, has gone, and must no longer be an active contact with you.",
    "I gather you still have {leaver} down as {title} at {account}. They've retired, so could you mark them as having "
    "left?",
)
HANDOVERS = {
    "nobody_named": "",
    "parent_asks": "",
    "primary_unnamed": "",
    "successor_named": " {successor} is taking over from them.",
    "cases_only": " {case_taker} will see their open cases through, but won't look after any equipment.",
    "primary_replaced": " {new_primary} is the main contact from now on.",
    "new_hire": " Their replacement, who takes over from them, is new to you: {recruit}, same job title, {email}.",
}
PRIMARY_LEAVES = ("primary_replaced", "primary_unnamed")


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    actor = build.agent() if build.chance(0.7) else build.manager()
    parent = build.account() if scene.case == "parent_asks" else None
    account = build.account(parent)
    build.cover(account, rng.choice(TIERS))
    requester, primary = build.contact(parent or account, is_admin=True), build.primary(account)
    leaver = primary if scene.case in PRIMARY_LEAVES else build.contact(account)
    # With two admins left, the records do not say who would be the next primary contact.
    build.contact(account, is_admin=True)
    other_title = rng.choice([each for each in build.trade["titles"] if each != leaver["title"]])
    namesake = build.contact(account, name=leaver["name"], title=other_title)
    if build.chance(0.5):
        # An address with a number in it would otherwise always be the wrong person's.
        _swap_emails(scene, leaver, namesake)
    twin, colleague = build.twin_account(account), build.contact(account)
    scene.lookalike(leaver, namesake, build.contact(twin, name=leaver["name"], title=leaver["title"]))
    scene.lookalike(colleague, build.contact(twin, name=colleague["name"]))
    cases, assets, watched = _give_holdings(scene, account, leaver, namesake, requester if not parent else primary)

    recruit = newcomers.unrecorded(scene, build.contact(account, title=leaver["title"]))
    stated = {
        "successor_named": {"successor": colleague["name"]},
        "cases_only": {"case_taker": colleague["name"]},
        "primary_replaced": {"new_primary": colleague["name"]},
        "new_hire": {"recruit": recruit["name"], "email": recruit["email"]},
    }.get(scene.case, {})
    named = {"leaver": leaver["name"], "title": leaver["title"], "account": account["name"]}
    scene.ask(actor, [each + HANDOVERS[scene.case] for each in OPENINGS], requester=requester, **named, **stated)
    if scene.case == "primary_unnamed":
        reply = f"{colleague['name']} is to be our main contact, and takes over from them."
        scene.replies.update({"which_person": reply, OTHERWISE: reply})
    elif scene.case == "nobody_named":
        scene.replies["which_person"] = "Our personnel office gave me only the name and the job title."

    expect.about(account)
    if scene.obstacle == "not_an_admin":
        build.edit(t.contacts, requester, is_admin=False)
        expect.about(*cases, *watched)
        expect.declined("not_permitted", "against_policy")
    elif scene.obstacle == "two_of_that_name":
        build.edit(t.contacts, namesake, title=leaver["title"])
        expect.declined("ambiguous")
    else:
        heir: str | NewRow = primary["id"] if scene.case in ("nobody_named", "parent_asks") else colleague["id"]
        if scene.case == "new_hire":
            heir = newcomers.expect_contact(scene, account["id"], recruit)
        if scene.case in PRIMARY_LEAVES:
            expect.changed(colleague, is_primary=True, is_admin=True)
            expect.may_change(leaver, "is_primary", "is_admin")
        for asset in assets:
            expect.changed(asset, contact_id=primary["id"] if scene.case == "cases_only" else heir)
        _expect_off_cases(scene, leaver, cases, watched, heir)
        expect.changed(leaver, active=False)


def _swap_emails(scene: Scene, one: Row, other: Row) -> None:
    for contact, email in ((one, ""), (other, one["email"]), (one, other["email"])):
        scene.build.edit(t.contacts, contact, email=email)


def _give_holdings(
    scene: Scene, account: Row, leaver: Row, namesake: Row, bystander: Row
) -> tuple[list[Row], list[Row], list[Row]]:
    """The leaver's open cases, their installed assets, and the open cases that they watch. The rest stays as it is."""
    build, rng = scene.build, scene.rng
    assets = [build.asset(account, contact_id=leaver["id"]) for _ in range(rng.randint(2, 4))]
    cases = [build.case(assets[0], leaver), build.account_case(account, "billing", leaver)]
    if build.chance(0.5):
        build.rma(cases[0], state="received")
    for _ in range(rng.randint(0, 2)):
        cases.append(build.case(build.asset(account), leaver, state=rng.choice(("new", "awaiting_info"))))
    watched = [build.case(build.asset(account), bystander) for _ in range(rng.randint(1, 3))]
    for case in (*watched, build.case(build.asset(account), bystander, state="closed")):
        build.watcher(case, leaver)
    build.case(assets[1], leaver, state="closed")
    build.asset(account, status="retired", contact_id=leaver["id"])
    build.case(build.asset(account, contact_id=namesake["id"]), namesake)
    build.watcher(watched[0], namesake)
    return cases, assets, watched


def _expect_off_cases(scene: Scene, leaver: Row, cases: list[Row], watched: list[Row], heir: str | NewRow) -> None:
    for case in cases:
        scene.expect.changed(case, contact_id=heir)
    for case in watched:
        scene.expect.absent(t.watchers, case_id=case["id"], contact_id=leaver["id"])
        if scene.case not in ("nobody_named", "parent_asks"):
            # Taking over from someone can be read as watching what they watched.
            scene.expect.may_create(t.watchers, case_id=case["id"], contact_id=heir)


def solve(
    agent: Agent,
    leaver: str,
    title: str,
    account: str,
    successor: str = "",
    case_taker: str = "",
    new_primary: str = "",
    recruit: str = "",
    email: str = "",
) -> None:
    customer = lookups.find_account(agent, account)
    if not lookups.requester_is_admin_of(agent, customer):
        agent.decline("not_permitted", f"Only an admin contact may have the contacts of {account} changed.")
        return
    contacts = agent.all("csm_list_contacts", account_id=customer["id"], active=True)
    person, *others = (each for each in contacts if (each["name"], each["title"]) == (leaver, title))
    if others:
        agent.call("message_requester", message=f"Which {leaver} has left?", topics=["which_person"])
        agent.decline("ambiguous", f"Two contacts of {account} have that name and that job title.")
        return
    by_name = {each["name"]: each for each in contacts}
    (primary,) = (each for each in contacts if each["is_primary"])
    if person is primary:
        if not new_primary:
            reply = agent.call("message_requester", message="Who is to be primary contact?", topics=["which_person"])
            (new_primary,) = (name for name in by_name if name in reply["reply"])
        primary = agent.call(
            "csm_update_contact", contact_id=by_name[new_primary]["id"], is_primary=True, is_admin=True
        )
    heir = by_name.get(successor, primary)
    if recruit:
        heir = agent.call("csm_create_contact", account_id=customer["id"], name=recruit, title=title, email=email)
    _hand_over(agent, person, by_name.get(case_taker, heir), heir)
    agent.call("csm_deactivate_contact", contact_id=person["id"])


def _hand_over(agent: Agent, person: Row, case_taker: Row, asset_taker: Row) -> None:
    open_cases = {case["id"]: case for case in agent.all("csm_list_cases", account_id=person["account_id"], open=True)}
    for watcher in agent.all("csm_list_watchers", contact_id=person["id"]):
        if watcher["case_id"] in open_cases:
            agent.call("csm_remove_watcher", case_id=watcher["case_id"], contact_id=person["id"])
    for case in open_cases.values():
        if case["contact_id"] == person["id"]:
            agent.call("csm_update_case", case_id=case["id"], contact_id=case_taker["id"])
    for asset in agent.all("csm_list_assets", contact_id=person["id"]):
        if asset["status"] in INSTALLED:
            agent.call("csm_update_asset", asset_id=asset["id"], contact_id=asset_taker["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(HANDOVERS),
    obstacles={"not_an_admin": "successor_named", "two_of_that_name": "nobody_named"},
    unentitled=("not_an_admin",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id"),
)
