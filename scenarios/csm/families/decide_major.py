"""A manager decides proposals for major cases. One that is accepted turns critical, and gathers its fault's cases."""

from workfloor.scenarios.company.lookups import find_group
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import grounds, outbreaks
from workfloor.scenarios.csm.routines.outbreaks import Outbreak
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import Fault
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

QUEUE = (
    "Please decide the major case proposals that are waiting with {group}. Accept what meets the handbook, and reject "
    "what doesn't.",
    "{group} is waiting for a ruling on whatever it has proposed as major. Go by the book: yes where a proposal "
    "qualifies, and no where it does not.",
    "Could you clear the proposed major cases of {group} before the service review? Each is to be accepted if it "
    "stands up, and otherwise rejected.",
)
TOLD = (
    "Engineering has reproduced it: the {product} {trouble}. Please accept the major case that was proposed for that.",
    "There's a proposal in for a major case, because the {product} {trouble}. I'd like it accepted today.",
    "Green light from me on the proposed major case for the {product} (it {trouble}). Can you put the acceptance "
    "through?",
)


def plant(scene: Scene) -> None:
    build, rng, expect, needed = scene.build, scene.rng, scene.expect, scene.policy.major_accounts
    product = build.new_product()
    sister, group = build.new_product(like=product), build.support_group(product)
    actor = build.admin() if build.chance(0.15) else build.manager(group)
    fault, second, *unrelated = outbreaks.faults(scene, 4)
    sound, rejected = None, []
    if scene.case != "too_few":
        accounts = {"widespread": rng.randint(10, 12), "told": needed}.get(scene.case, needed + rng.randint(0, 2))
        sound = _propose(scene, product, fault, accounts, repeats=1)
        outbreaks.plant_bystanders(scene, sound, unrelated[0], sister)
    if scene.case in ("too_few", "one_of_each"):
        # It has enough cases, and enough accounts once the bystanders are counted in by mistake.
        weak = _propose(scene, product, second, needed - 1, repeats=rng.randint(1, 2))
        outbreaks.plant_bystanders(scene, weak, unrelated[1], sister)
        rejected.append(weak.lead)
    if sound and scene.case == "proposed_twice":
        rejected.append(_put_forward(scene, sound.others[-2]))
    elsewhere = build.new_product(support_group_id=build.product(other_than=product)["support_group_id"])
    _put_forward(scene, outbreaks.plant(scene, elsewhere, fault, needed).lead)

    if scene.case == "told":
        scene.ask(actor, TOLD, requester=build.head(), product=product["name"], trouble=fault.phrase)
    else:
        scene.ask(actor, QUEUE, requester=rng.choice((actor, build.head())), group=group["name"])

    for case in rejected:
        expect.changed(case, major_state="rejected")
    if sound and scene.obstacle == "one_account_short":
        grounds.settle(scene, sound.others[0])
        expect.declined("against_policy")
    elif sound:
        expect.changed(sound.lead, major_state="accepted")
        scene.expect_priority(sound.lead, "critical")
        for case in sound.others:
            scene.expect_child(case, sound.lead)


def _propose(scene: Scene, product: Row, fault: Fault, accounts: int, repeats: int) -> Outbreak:
    outbreak = outbreaks.plant(scene, product, fault, accounts, repeats)
    _put_forward(scene, outbreak.lead)
    scene.expect.about(outbreak.lead, *outbreak.others)
    return outbreak


def _put_forward(scene: Scene, case: Row) -> Row:
    build, manager_id = scene.build, scene.group(case["group_id"])["manager_id"]
    build.notification(case, manager_id, "major", case["assignee_id"], build.ago(hours=(1, 4)))
    return build.edit(t.cases, case, major_state="proposed")


def solve(agent: Agent, group: str | None = None, product: str | None = None, trouble: str | None = None) -> None:
    if product and trouble:
        product_id = lookups.find_product(agent, product)["id"]
        cases = outbreaks.open_cases_by_fault(agent, product_id)[str(lookups.symptom_in(trouble))]
        if outbreaks.is_widespread(agent, cases):
            _accept(agent, agent.one("csm_list_cases", product_id=product_id, major_state="proposed"), cases)
        else:
            agent.decline("against_policy", "Too few accounts still have that fault open.")
        return
    group_id = find_group(agent, str(group))["id"]
    by_product: dict[str, list[list[Row]]] = {}
    for each in agent.all("csm_list_cases", group_id=group_id, major_state="proposed", open=True):
        proposal = lookups.get_case(agent, each["id"])
        product_id = proposal["product_id"]
        if product_id not in by_product:
            by_product[product_id] = list(outbreaks.open_cases_by_fault(agent, product_id).values())
        cases = next(alike for alike in by_product[product_id] if each in alike)
        if cases[0] == each and outbreaks.is_widespread(agent, cases):
            _accept(agent, proposal, cases)
        else:
            agent.call("csm_decide_major_case", case_id=proposal["id"], decision="rejected")


def _accept(agent: Agent, proposal: Row, cases: list[Row]) -> None:
    major = agent.call("csm_decide_major_case", case_id=proposal["id"], decision="accepted")
    lookups.set_priority(agent, major, "critical")
    for case in cases:
        if case["id"] != major["id"]:
            lookups.make_child(agent, case["id"], major["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("widespread", "too_few", "one_of_each", "proposed_twice", "told"),
    obstacles={"one_account_short": "told"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
