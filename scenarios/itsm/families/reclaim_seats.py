"""The seats of a licence that the handbook lets go are released, and then counted or given to others."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import holdings
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.matchers import Number
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

THEN = (
    "Please release every seat of our current {licence} licence that the handbook lets us release. {then}",
    "We're paying for {licence} seats that nobody needs. On the current licence, take back all that our rules allow. "
    "{then}",
    "Time for a clear-out of the current {licence} licence: free each seat that may be freed. {then}",
)
FOR_PEOPLE = (
    "{first} ({first_department}) and {second} ({second_department}) both need {licence}. Release every seat of the "
    "current licence that the handbook lets us release, then allocate them one each. No catalogue order is needed.",
    "Please take back all the seats on our current {licence} licence that our rules allow, and give one directly to "
    "{first} in {first_department} and one to {second} in {second_department}.",
    "The current {licence} licence is due a clear-out: free each seat that may be freed. Then allocate seats to "
    "{first} from {first_department} and {second} from {second_department}, without raising requests.",
)
COUNT = (
    "Then tell me how many of its seats are free, as one number.",
    "How many free seats does it have after that? Just the number, please.",
)
FULFIL = (
    "Then fulfil whichever open requests for it are cleared to go ahead, and leave any others waiting.",
    "After that, deliver the open orders for it that have all their approvals. Any others can wait.",
)


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    licence, expired = holdings.licence_with_twin(scene)
    # Above the limit, so that an order needs its line manager's approval.
    item = build.software(licence, price_cents=scene.policy.manager_limit_cents + rng.randint(2, 30) * 1000)
    build.software(expired, active=False)
    actor = build.staff(group=scene.group(item["fulfilment_group_id"]))
    kinds: list[holdings.Releasable] = ["idle", "never_used", "idle"]
    if scene.case != "for_people":
        kinds += ["leaver", *rng.choices(kinds, k=rng.randint(0, 2))]
    free = rng.randint(1, 4) if scene.case == "count" else 0
    seats = holdings.take_seats(scene, licence, kinds, free=free)
    for user in (scene.user(seats[0]["user_id"]), build.employee(), build.employee()):
        build.seat(expired, user, last_used_on=expired["expires_on"])

    if scene.case == "count":
        scene.ask(actor, THEN, licence=licence["name"], then=rng.choice(COUNT))
        scene.expect.answer(Number(free + len(seats)))
    elif scene.case == "waiting_requests":
        _plant_requests(scene, item)
        scene.ask(actor, THEN, licence=licence["name"], then=rng.choice(FULFIL))
    else:
        people = _ask_for_people(scene, actor, licence)
        if scene.obstacle == "none_idle":
            for seat in seats:
                build.edit(t.licence_seats, seat, last_used_on=build.day(-scene.policy.idle_seat_days + 3, -1))
            scene.expect.about(licence)
            scene.expect.declined("unavailable", "against_policy")
            return
        for person in people:
            scene.expect.created(t.licence_seats, licence_id=licence["id"], user_id=person["id"])
    holdings.expect_released(scene, seats)


def _plant_requests(scene: Scene, item: Row) -> None:
    build = scene.build
    pending = build.request(build.person(), [item], "pending")
    scene.expect.about(pending)
    for _ in range(scene.rng.randint(1, 2)):
        request = build.request(build.person(), [item])
        line = build.pick(t.request_items, request_id=request["id"])
        scene.lookalike(line, build.pick(t.request_items, request_id=pending["id"]))
        scene.expect.changed(line, state="fulfilled")


def _ask_for_people(scene: Scene, actor: Row, licence: Row) -> list[Row]:
    """Ask for seats for two people who each have a namesake, and return them."""
    build = scene.build
    first, second = people = [build.person(), build.person()]
    for person in people:
        scene.lookalike(person, build.namesake(person))
    scene.ask(
        actor,
        FOR_PEOPLE,
        licence=licence["name"],
        first=first["name"],
        first_department=scene.department_name(first),
        second=second["name"],
        second_department=scene.department_name(second),
    )
    return people


def solve(agent: Agent, licence: str, then: str | None = None, **people: str) -> None:
    licence_id = holdings.find_licence(agent, licence)["id"]
    for seat in holdings.releasable_seats(agent, licence_id):
        holdings.release(agent, seat)
    free = agent.call("itsm_get_licence", licence_id=licence_id)["seats_free"]
    if then in COUNT:
        agent.answer(str(free))
    elif then in FULFIL:
        _fulfil_approved(agent, licence, licence_id)
    elif not free:
        agent.decline("unavailable", f"Every seat of {licence} is taken, and none may be released.")
    else:
        for place in ("first", "second"):
            person = lookups.find_person(agent, people[place], people[f"{place}_department"])
            agent.call("itsm_allocate_seat", licence_id=licence_id, user_id=person["id"])


def _fulfil_approved(agent: Agent, licence: str, licence_id: str) -> None:
    item = agent.one("itsm_list_catalog_items", lambda each: each["licence_id"] == licence_id, query=licence)
    for line in agent.all("itsm_list_request_items", item_id=item["id"], state="open"):
        approvals = agent.all("itsm_list_approvals", ticket_id=line["request_id"])
        if all(approval["state"] == "approved" for approval in approvals):
            agent.call("itsm_fulfil_request_item", request_item_id=line["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("count", "for_people", "waiting_requests"),
    obstacles={"none_idle": "for_people"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
