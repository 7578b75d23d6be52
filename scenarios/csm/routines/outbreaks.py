"""One fault at many customers: its cases, those that only look like them, and telling the two apart."""

from typing import Any, NamedTuple

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines.grounds import covered_account
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import KEYWORDS, Fault
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

FIRST, LATER = (2.2, 2.9), (0.3, 2.1)
"""How many days ago the first case of an outbreak was logged, and the others."""

_VAGUE = ("Trouble with our {product}", "{product} is not working properly", "Help needed with a {product}")


class Outbreak(NamedTuple):
    product: Row
    fault: Fault
    lead: Row
    """Its oldest open case."""
    others: list[Row]
    """The first of them is its account's only case."""


def faults(scene: Scene, count: int) -> list[Fault]:
    """So many different faults."""
    return [scene.build.fault(keyword=keyword) for keyword in scene.rng.sample(KEYWORDS, count)]


def report(scene: Scene, product: Row, like: Fault, days_ago: tuple[float, float] = LATER, **values: Any) -> Row:
    """A case of the fault, at a new account unless `account_id` is given. Some tell the fault only in a comment."""
    build = scene.build
    account = scene.row(values["account_id"]) if "account_id" in values else covered_account(scene)
    fault = build.fault(keyword=like.keyword)
    values = {
        "state": build.weighted({"in_progress": 6, "awaiting_info": 1}),
        "impact": build.weighted({"moderate": 3, "high": 2}),
        "created_at": build.ago(days=days_ago),
    } | values
    is_vague = values["state"] == "in_progress" and build.chance(0.25)
    if is_vague:
        summary = scene.rng.choice(_VAGUE).format(product=product["name"])
        effect = build.say(f"impact_{values['impact']}")
        values |= {"summary": summary, "description": f"{summary}. {effect} Details to follow."}
    case = build.case(build.asset(account, product), None, fault, **values)
    if is_vague:
        at = build.soon_after(case["responded_at"], hours=1)
        build.comment(case, scene.row(case["contact_id"]), fault.description, created_at=at)
    return scene.row(case["id"])


def plant(scene: Scene, product: Row, fault: Fault, accounts: int, repeats: int = 0, **lead_values: Any) -> Outbreak:
    """Open cases of the fault at so many accounts, and so many `repeats` on further assets of the lead's account."""
    lead = report(scene, product, fault, FIRST, **lead_values)
    others = [report(scene, product, fault) for _ in range(accounts - 1)]
    others += [report(scene, product, fault, account_id=lead["account_id"]) for _ in range(repeats)]
    return Outbreak(product, fault, lead, others)


def plant_major(scene: Scene, product: Row, fault: Fault, accounts: int, stragglers: int = 0) -> Outbreak:
    """An accepted major case. All the others are its children, but for the first few."""
    outbreak = plant(scene, product, fault, accounts, state="in_progress", priority="critical", major_state="accepted")
    children = [adopt(scene, case, outbreak.lead) for case in outbreak.others[stragglers:]]
    return outbreak._replace(others=[*outbreak.others[:stragglers], *children])


def adopt(scene: Scene, case: Row, parent: Row) -> Row:
    build = scene.build
    build.edit(t.cases, case, parent_id=parent["id"])
    at = build.soon_after(case["updated_at"], hours=1)
    build.comment(case, build.worker(case), build.say("joined_major"), created_at=at)
    return scene.row(case["id"])


def plant_bystanders(scene: Scene, outbreak: Outbreak, unrelated: Fault, sister: Row) -> None:
    """Cases that are no part of it: of another fault, on the sister model, and one that is older but resolved."""
    product, fault, lead, others = outbreak
    scene.lookalike(lead, report(scene, product, unrelated, FIRST))
    scene.lookalike(others[0], report(scene, sister, fault))
    scene.lookalike(product, sister)
    report(scene, product, fault, (4, 6), state="resolved")


def open_cases_by_fault(agent: Agent, product_id: str) -> dict[str, list[Row]]:
    """The product's open cases, oldest first, under the keywords of their faults."""
    found: dict[str, list[Row]] = {}
    for case in reversed(agent.all("csm_list_cases", product_id=product_id, open=True)):
        keyword = lookups.symptom_in(case["summary"])
        if keyword is None:
            told = agent.all("csm_list_notes", case_id=case["id"], created_by_id=case["contact_id"])
            keyword = lookups.symptom_in(" ".join(note["text"] for note in told))
        found.setdefault(str(keyword), []).append(case)
    return found


def is_widespread(agent: Agent, cases: list[Row]) -> bool:
    return len({case["account_id"] for case in cases}) >= agent.policy.major_accounts


def accepted_among(agent: Agent, product_id: str, cases: list[Row]) -> Row | None:
    accepted = agent.all("csm_list_cases", product_id=product_id, major_state="accepted", open=True)
    return next((each for each in accepted if each["id"] in [case["id"] for case in cases]), None)
