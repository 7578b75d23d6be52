"""A return is authorised, or a technician's visit booked or moved, and charged for only if it should be."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import diaries, servicing
from workfloor.scenarios.csm.routines.servicing import Past
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import TIERS
from workfloor.shared_state.schema import Row

RETURNS = (
    "We can't mend any of the open faults at {account}, {location}, from here. Please authorise a return on each case "
    "there that has none under way.",
    "A van can collect from {account} at {location} this week. Set up returns for all the units there that have an "
    "open case, unless one is set up already.",
    "Everything with an open case at {location} ({account}) is to come in to the workshop. Would you raise whichever "
    "returns are missing?",
)
VISIT = (
    "The {product} that {account} has at {location} needs someone on site. Book a visit for {when}.",
    "Remote checks have got nowhere with the {product} at {account}, {location}. Can you get a technician out there "
    "on {when}?",
)
FROM_THE_CUSTOMER = (
    "This is {account}. The {product} at {location} is no better. Please send a technician on {when}.",
    "Could somebody come and look at our {product}? It is at {account}, {location}, and I'd like {when}.",
)
INSTEAD = (
    "The {product} at {account}, {location}, is too awkward to ship. Call off {dropped}, and book a visit for {when}.",
    "{account} can't spare the {product} at {location}, so cancel {dropped}. Send a technician on {when} instead.",
)
MOVE = (
    "Nobody can let us in for the visit about the {product} at {account}, {location}. Move it to the first day on or "
    "after {not_before} that the same technician can do.",
    "{account} has shut {location} for a while, and opens it again on {not_before}. Please move the visit for the "
    "{product} there to the earliest possible day from then on, keeping its technician.",
)
SOONEST = ("the earliest day possible", "the first day that can be had")


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    product = build.product()
    if scene.case == "critical_visit":
        actor = build.manager()
    else:
        actor = build.agent(build.support_group(product) if "returns" not in scene.case and build.chance(0.5) else None)
    # A hold stops only what is charged for, so it is no sign of an obstacle.
    free_on_hold = scene.case in ("visit", "critical_visit") and build.chance(0.3)
    account = build.account(site_id=diaries.site_without_the_manager(scene), credit_hold=free_on_hold)
    tier = "bronze" if scene.case == "mixed_returns" else "gold" if free_on_hold else rng.choice((None, *TIERS))
    if tier:
        build.cover(account, tier, starts_on=build.day(-330, -250))
    if "returns" in scene.case:
        _plant_returns(scene, actor, account, product)
    else:
        _plant_visit(scene, actor, account, product)


def _plant_returns(scene: Scene, actor: Row, account: Row, product: Row) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    location, elsewhere = build.location(account), build.location(account)
    pasts: list[Past] = [rng.choice(("worn", "nearly_worn")), rng.choice(("new", "nearly_new"))]
    pasts += rng.choices(("sound", "worn", "nearly_worn"), k=rng.randint(1, 2))
    cases = [build.case(servicing.plant_faulty(scene, account, product, location, pasts[0]))]
    for past in pasts[1:]:
        asset = servicing.plant_faulty(scene, account, build.product(), location, past, in_warranty=build.chance(0.3))
        cases.append(build.case(asset))
    if build.chance(0.5):
        build.rma(cases[0], servicing.kind_due(scene, cases[0]), state="cancelled")
        build.work_note(
            cases[0], build.worker(cases[0]), "The carrier could not come, so that return will need redoing."
        )
    under_way = build.case(build.asset(account, product, location, in_warranty=True))
    servicing.plant_return(scene, under_way)
    scene.lookalike(cases[0], build.case(build.asset(account, product, elsewhere)))
    scene.ask(actor, RETURNS, account=account["name"], location=location["name"])

    expect.about(account, under_way, *cases)
    if scene.obstacle == "credit_hold":
        build.edit(t.accounts, account, credit_hold=True)
        cases = [case for case in cases if not build.chargeable(case, scene.state.today)]
        expect.declined("against_policy")
    for case in cases:
        servicing.expect_return(scene, case)


def _plant_visit(scene: Scene, actor: Row, account: Row, product: Row) -> None:
    build, rng, expect, today = scene.build, scene.rng, scene.expect, scene.state.today
    contact, colleague = build.contact(account), build.contact(account)
    impact = "critical" if scene.case == "critical_visit" else rng.choice(("moderate", "high"))
    asset, twin = (
        build.asset(account, product, build.location(account), in_warranty=build.chance(0.3)) for _ in range(2)
    )
    case, other = build.case(asset, contact, impact=impact, channel="phone"), build.case(twin, colleague)
    scene.lookalike(case, other)
    where = {
        "account": account["name"],
        "product": product["name"],
        "location": scene.row(asset["location_id"])["name"],
    }
    if scene.case == "moved":
        _plant_move(scene, actor, case, other, where)
        return
    earliest = clock.shift_day(today, 1 if impact == "critical" else scene.policy.visit_notice_days)
    diaries.crowd(scene, account["site_id"], earliest)
    if scene.case == "visit_instead":
        expect.changed(servicing.plant_return(scene, case), state="cancelled")
        servicing.plant_return(scene, other)
        scene.ask(actor, INSTEAD, dropped="its return", when=rng.choice(SOONEST), **where)
    elif scene.case == "customer_asks":
        scene.ask(actor, FROM_THE_CUSTOMER, requester=contact, when=rng.choice(SOONEST), **where)
    else:
        scene.ask(actor, VISIT, when=rng.choice(SOONEST), **where)

    expect.about(account, case)
    if scene.obstacle == "colleagues_case":
        case = build.edit(t.cases, case, contact_id=colleague["id"])
        (greeting,) = scene.state.find(t.notes, case_id=case["id"])
        build.edit(t.notes, greeting, text=build.say_on(case, "response"))
        expect.declined("not_permitted", "against_policy")
        return
    day, free = diaries.first_opening(scene, account["site_id"], earliest)
    visit = expect.created(t.visits, case_id=case["id"])
    expect.changed(visit, visit_on=day, technician_id=OneOf(*free))
    expect.changed(visit, chargeable=build.chargeable(case, today))
    scene.expect_comment(case, day)


def _plant_move(scene: Scene, actor: Row, case: Row, other: Row, where: Row) -> None:
    site_id = scene.row(case["account_id"])["site_id"]
    technician = scene.build.technician(site_id)
    visit, beside = (servicing.plant_visit(scene, each) for each in (case, other))
    visit = scene.build.edit(t.visits, visit, technician_id=technician["id"])
    scene.lookalike(visit, beside)
    latest = max(visit["visit_on"], clock.shift_day(scene.state.today, scene.policy.visit_notice_days))
    not_before = clock.shift_day(latest, scene.rng.randint(2, 7))
    diaries.crowd_one(scene, technician, not_before)
    scene.ask(actor, MOVE, not_before=not_before, **where)
    day, _ = diaries.first_opening(scene, site_id, not_before, technician)
    scene.expect.about(scene.row(case["account_id"]))
    scene.expect.changed(visit, visit_on=day)
    scene.expect_comment(case, day)


def solve(agent: Agent, account: str, location: str, product: str = "", **stated: str) -> None:
    customer = lookups.find_account(agent, account)
    if not product:
        _authorise_returns(agent, customer, location)
        return
    asset = lookups.asset_at(agent, customer["id"], product, location)
    case = agent.one("csm_list_cases", asset_id=asset["id"], open=True)
    is_anothers = t.contacts.owns(agent.requester) and case["contact_id"] != agent.requester
    if is_anothers and not lookups.requester_is_admin_of(agent, customer):
        agent.decline("not_permitted", f"{case['id']} is another contact's, and only an admin may have it changed.")
        return
    if "dropped" in stated:
        rma = agent.one("csm_list_returns", case_id=case["id"], state="authorised")
        agent.call("csm_cancel_return", return_id=rma["id"])
    if "not_before" in stated:
        visit = agent.one("csm_list_visits", case_id=case["id"], state="booked")
        technician = agent.call("csm_get_user", user_id=visit["technician_id"])
        day, _ = diaries.find_opening(agent, customer["site_id"], stated["not_before"], [technician])
        agent.call("csm_update_visit", visit_id=visit["id"], visit_on=day)
    else:
        earliest = clock.shift_day(agent.today, 1 if case["priority"] == "critical" else agent.policy.visit_notice_days)
        technicians = diaries.find_technicians(agent, customer["site_id"])
        day, technician_id = diaries.find_opening(agent, customer["site_id"], earliest, technicians)
        chargeable = servicing.is_chargeable(agent, case, asset)
        agent.call(
            "csm_book_visit", case_id=case["id"], technician_id=technician_id, visit_on=day, chargeable=chargeable
        )
    agent.call("csm_add_comment", case_id=case["id"], text=f"Our technician will be with you on {day}.")


def _authorise_returns(agent: Agent, account: Row, location: str) -> None:
    assets = {each["id"]: each for each in agent.all("csm_list_assets", account_id=account["id"])}
    under_way = {each["case_id"] for each in agent.all("csm_list_returns", state="authorised")}
    held = False
    for case in agent.all("csm_list_cases", account_id=account["id"], open=True):
        asset = assets[case["asset_id"]]
        if asset["location"] != location or case["id"] in under_way:
            continue
        chargeable = servicing.is_chargeable(agent, case, asset)
        if chargeable and account["credit_hold"]:
            held = True
        else:
            servicing.authorise_return(agent, case, asset, chargeable=chargeable)
    if held:
        agent.decline("against_policy", f"{account['name']} is on credit hold, so it gets no chargeable return.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("returns", "mixed_returns", "visit", "critical_visit", "customer_asks", "visit_instead", "moved"),
    obstacles={"credit_hold": "mixed_returns", "colleagues_case": "customer_asks"},
    unentitled=("colleagues_case",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
