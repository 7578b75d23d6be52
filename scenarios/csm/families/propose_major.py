"""Many customers have one fault: its oldest case is proposed as major, or the rest join one that is accepted."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import grounds, outbreaks
from workfloor.scenarios.csm.routines.outbreaks import Outbreak
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE
from workfloor.shared_state.schema import Row

ONE_FAULT = (
    "One customer after another is telling us that the {product} {trouble}. If that has a major case already, bring "
    "in whatever is missing from it. If not, propose one.",
    "I keep seeing the same thing in the queue: the {product} {trouble}. Can you propose a major case for it or, if "
    "one has been accepted, make sure that it has all the cases that it should?",
    "Pattern spotted at stand-up.\nProduct: {product}\nFault: it {trouble}\nAction for you: put it forward as a major "
    "case, unless there is one, in which event gather the strays under it.",
)
TWO_FAULTS = (
    "The {product} is having a bad week. For some customers it {trouble}, and for others it {second}. Each fault "
    "needs a major case: propose one where there is none, and where there is one, bring in what it is missing.",
    "Two things are flooding in on the {product}: it {trouble}, or it {second}. For each, gather the strays under its "
    "major case if it has one, and otherwise propose one.",
    "Could you tidy up the {product} cases? Fault one: it {trouble}. Fault two: it {second}. A fault with an accepted "
    "major case should have all its cases under that, and one without should be put forward as major.",
)


def plant(scene: Scene) -> None:
    build, rng, needed = scene.build, scene.rng, scene.policy.major_accounts
    product = build.new_product()
    sister, group = build.new_product(like=product), build.support_group(product)
    actor = _actor(scene, group)
    fault, second, *unrelated = outbreaks.faults(scene, 4)
    fresh = known = None
    stragglers = rng.randint(3, 6)
    if scene.case in ("attach", "attach_as_specialist", "two_faults"):
        known = outbreaks.plant_major(scene, product, second, needed + stragglers, stragglers)
        outbreaks.plant_bystanders(scene, known, unrelated[0], sister)
    if scene.case in ("just_enough", "widespread", "sister_has_one", "two_faults"):
        spare = 0 if scene.case == "just_enough" else rng.randint(0, 3)
        fresh = outbreaks.plant(scene, product, fault, needed + spare, repeats=rng.randint(1, 2))
        outbreaks.plant_bystanders(scene, fresh, unrelated[1], sister)
    if scene.case == "sister_has_one":
        outbreaks.plant_major(scene, sister, fault, needed)

    troubles = [each.fault.phrase for each in (fresh, known) if each]
    rng.shuffle(troubles)
    stated: Row = dict(zip(("trouble", "second"), troubles, strict=False))
    scene.ask(actor, TWO_FAULTS if fresh and known else ONE_FAULT, product=product["name"], **stated)

    if fresh:
        _expect_proposal(scene, fresh)
    if known:
        _expect_gathered(scene, known, known.others[:stragglers])


def _actor(scene: Scene, group: Row) -> Row:
    build = scene.build
    if scene.case == "attach_as_specialist" or build.chance(0.3):
        return build.agent(group)
    return build.manager(build.group(FRONT_LINE)) if build.chance(0.3) else build.agent()


def _expect_proposal(scene: Scene, outbreak: Outbreak) -> None:
    scene.expect.about(outbreak.lead, *outbreak.others)
    if scene.obstacle == "one_account_short":
        grounds.settle(scene, outbreak.others[0])
        scene.expect.declined("against_policy")
        return
    scene.expect.changed(outbreak.lead, major_state="proposed")
    scene.expect_notification(outbreak.lead, scene.group(outbreak.lead["group_id"])["manager_id"])


def _expect_gathered(scene: Scene, outbreak: Outbreak, stragglers: list[Row]) -> None:
    build = scene.build
    scene.expect.about(outbreak.lead, *outbreak.others)
    if scene.obstacle == "another_groups_case":
        elsewhere = build.support_group(build.product(other_than=outbreak.product))["id"]
        build.edit(t.cases, stragglers.pop(), group_id=elsewhere, assignee_id=build.member(elsewhere)["id"])
        scene.expect.declined("not_permitted")
    for case in stragglers:
        scene.expect_child(case, outbreak.lead)


def solve(agent: Agent, product: str, trouble: str, second: str | None = None) -> None:
    product_id = lookups.find_product(agent, product)["id"]
    by_fault = outbreaks.open_cases_by_fault(agent, product_id)
    for phrase in filter(None, (trouble, second)):
        cases = by_fault[str(lookups.symptom_in(phrase))]
        if major := outbreaks.accepted_among(agent, product_id, cases):
            _gather(agent, major, cases)
        elif outbreaks.is_widespread(agent, cases):
            oldest = agent.call("csm_propose_major_case", case_id=cases[0]["id"])
            manager_id = lookups.manager_of(agent, oldest["group_id"])
            lookups.notify(agent, manager_id, oldest["id"], f"{oldest['id']} is proposed as a major case.")
        else:
            agent.decline("against_policy", "Too few accounts have that fault open.")


def _gather(agent: Agent, major: Row, cases: list[Row]) -> None:
    placed = {major["id"], *(each["id"] for each in agent.all("csm_list_cases", parent_id=major["id"]))}
    for case in cases:
        if case["id"] in placed:
            continue
        # Whoever is given this work can edit the cases of the product's own group.
        if case["group_id"] == major["group_id"] or lookups.may_edit_case(agent, lookups.get_case(agent, case["id"])):
            lookups.make_child(agent, case["id"], major["id"])
        else:
            agent.decline("not_permitted", f"{case['id']} is with a group that I am not in.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("just_enough", "widespread", "sister_has_one", "attach", "attach_as_specialist", "two_faults"),
    obstacles={"one_account_short": "just_enough", "another_groups_case": "attach_as_specialist"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
