"""An agent delivers what someone ordered, and takes back or frees whatever that calls for."""

from collections.abc import Sequence

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import holdings
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "{person} from {department} has come to collect their order. Please fulfil it, and mind anything they have "
    "written on it.",
    "Can you deliver everything on the open request for {person} ({department})? Check their comments as you go.",
    "Next in my queue is the order for {person} in {department}. Read what they've said on it and see it through.",
)
WITH_SOFTWARE = (
    "Please fulfil the open request for {person} in {department}. If the licence is full, free one seat that the "
    "handbook lets us release; otherwise leave everyone's seats alone.",
    "{person} ({department}) is chasing their order, so please deliver all of it. You may reclaim a licence seat for "
    "them under the usual rule, but only if none is free.",
    "Get the order for {person} in {department} delivered, would you? Take a seat off someone only if there is no "
    "spare one and our rules allow it.",
)
HANDING_BACK = (
    "I have left {tag} at the IT counter. Please take it off my name when you issue the new one.",
    "This replaces {tag}, whose hinge has gone. Please take that one back when you issue the new one.",
    "Once I have the new laptop, {tag} can go back into stock.",
)
KEEPING = (
    "I'd like to keep my current laptop as well if that is allowed. If not, take it back when you issue the new one.",
    "If the rules let me have two laptops I'll hang on to the old one. Otherwise swap it for the new one.",
    "Only take my old laptop in exchange if you have to. It would be handy as a spare.",
)
OLD_MODEL = "Gantry Book 13"


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    items = _basket(scene)
    actor = build.staff(group=scene.group(build.catalog_item("device")["fulfilment_group_id"]))
    for item in items:
        build.join(scene.group(item["fulfilment_group_id"]), actor)
    person = build.person(laptop=False)
    old = build.device("laptop", person, model=OLD_MODEL)
    request, namesakes = (
        build.request(each, items, created_at=build.ago(days=(2, 9))) for each in (person, build.namesake(person))
    )
    scene.lookalike(request, namesakes)
    lines = scene.state.find(t.request_items, request_id=request["id"])
    for line in lines:
        scene.lookalike(line, build.pick(t.request_items, request_id=namesakes["id"], item_id=line["item_id"]))
    devices = {
        item["id"]: holdings.stock_devices(scene, item["name"].split()[-1], item["model"], person)
        for item in items
        if item["model"]
    }
    returned = _say_what_goes_back(scene, request, person, old)
    released = _fill_licence(scene, items)
    wordings = WITH_SOFTWARE if items[0]["licence_id"] else WORDINGS
    scene.ask(actor, wordings, person=person["name"], department=scene.department_name(person))

    scene.expect.about(request)
    if scene.obstacle == "approval_pending":
        approval = rng.choice(scene.state.find(t.approvals, ticket_id=request["id"]))
        build.edit(t.approvals, approval, state="pending", decided_at=None, comment=None)
        scene.expect.declined("against_policy")
        return
    if scene.obstacle == "out_of_stock":
        build.edit(t.stock, build.pick(t.stock, item_id=items[-1]["id"], site_id=person["site_id"]), quantity=0)
        lines = [line for line in lines if line["item_id"] != items[-1]["id"]]
        scene.expect.declined("unavailable")
    for line in lines:
        scene.expect.changed(line, state="fulfilled", ci_id=devices.get(line["item_id"]))
    if returned:
        holdings.expect_returned(scene, old)
    holdings.expect_released(scene, released)


def _basket(scene: Scene) -> list[Row]:
    """The case's own items, and then accessories."""
    build, rng = scene.build, scene.rng
    if scene.case in ("licence_full", "seat_free"):
        items = [build.software(holdings.licence_with_twin(scene)[0])]
    else:
        kinds = ("monitor", "phone") if scene.case == "desk_kit" else ("laptop",)
        items = [build.pick(t.catalog_items, "active AND name LIKE ?", f"% {kind}", kind="device") for kind in kinds]
    return items + rng.sample(scene.state.find(t.catalog_items, kind="accessory", active=True), rng.randint(1, 2))


def _say_what_goes_back(scene: Scene, request: Row, person: Row, old: Row) -> bool:
    """Have the person comment on their old laptop. Returns whether it is to be taken back."""
    build, rng, limit = scene.build, scene.rng, scene.policy.laptop_limit
    if scene.case == "keep_if_allowed":
        build.note(request, "comment", person, rng.choice(KEEPING))
        return limit == 1
    if scene.case == "swap":
        if limit > 1 and build.chance(0.6):
            scene.lookalike(old, build.device("laptop", person, model=OLD_MODEL))
        build.note(request, "comment", person, rng.choice(HANDING_BACK).format(tag=old["name"]))
    return scene.case == "swap"


def _fill_licence(scene: Scene, items: Sequence[Row]) -> list[Row]:
    """Leave one seat that could be released. Returns it if it has to be."""
    if not items[0]["licence_id"]:
        return []
    licence, full = scene.state.get(t.licences, items[0]["licence_id"]), scene.case == "licence_full"
    kinds: list[holdings.Releasable] = ["idle", "never_used", "leaver"]
    seats = holdings.take_seats(scene, licence, [scene.rng.choice(kinds)], free=0 if full else 1)
    return seats if full else []


def solve(agent: Agent, person: str, department: str) -> None:
    user = lookups.find_person(agent, person, department)
    found = agent.one("itsm_list_requests", requested_for_id=user["id"], state="open")
    request = agent.call("itsm_get_request", request_id=found["id"])
    if any(each["state"] == "pending" for each in agent.all("itsm_list_approvals", ticket_id=request["id"])):
        agent.decline("against_policy", f"{request['id']} is still waiting for an approval.")
        return
    said = " ".join(note["text"] for note in agent.all("itsm_list_notes", ticket_id=request["id"]))
    for line in request["items"]:
        item = agent.call("itsm_get_catalog_item", item_id=line["item_id"])
        device = holdings.device_in_stock(agent, item["model"], user) if item["model"] else None
        if device and device["kind"] == "laptop":
            _take_back(agent, user, said)
        if item["licence_id"] and not agent.call("itsm_get_licence", licence_id=item["licence_id"])["seats_free"]:
            holdings.release(agent, holdings.releasable_seats(agent, item["licence_id"])[0])
        if item["kind"] == "accessory" and not _in_stock(agent, item, user):
            agent.decline("unavailable", f"{item['name']} is out of stock at {user['site']}.")
        else:
            agent.call("itsm_fulfil_request_item", request_item_id=line["id"], ci_id=device and device["id"])


def _in_stock(agent: Agent, item: Row, user: Row) -> bool:
    return bool(agent.one("itsm_list_stock", item_id=item["id"], site_id=user["site_id"])["quantity"])


def _take_back(agent: Agent, user: Row, said: str) -> None:
    held = agent.all("itsm_list_cis", holder_id=user["id"], kind="laptop")
    named = [laptop for laptop in held if laptop["name"] in said]
    for laptop in named or held[agent.policy.laptop_limit - 1 :]:
        agent.call("itsm_return_device", ci_id=laptop["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("swap", "keep_if_allowed", "desk_kit", "licence_full", "seat_free"),
    obstacles={"approval_pending": "swap", "out_of_stock": "desk_kit"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
