"""Taking a fault in: what its effect means, the cover that it may have, handling notes, and putting it on record."""

from typing import Any, NamedTuple

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import Fault, words
from workfloor.scenarios.evidence import NewRow
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE, PRIORITIES, TIERS
from workfloor.shared_state.schema import Row

EFFECTS = {
    "all work there has come to a halt": "critical",
    "nothing at all can be done there until it is mended": "critical",
    "work there is going at half speed with no way round it": "high",
    "it is holding the work up, though not stopping it, with no workaround": "high",
    "a spare is doing the job for now": "moderate",
    "there is a workaround, which will do for the time being": "moderate",
    "it makes no difference to the work, so the only question is why": "low",
}
"""What a fault does to the customer, in words that suit any speaker, and the priority that this calls for."""

_WATCH = "Add {name} as a watcher of every case that is taken in for this account."
_TELL = "Send a notification to {name}, on our side, about every case that is taken in for this account."


def priority_in(text: str) -> str:
    """The priority that a text calls for, which holds one of `EFFECTS` or is the description of a planted case."""
    told = {effect.lower(): priority for priority in PRIORITIES for effect in words("prose")[f"impact_{priority}"]}
    return next(priority for effect, priority in (EFFECTS | told).items() if effect in text.lower())


def plant_lapsed_cover(scene: Scene, asset: Row, other: Row) -> list[Row]:
    """Two gold entitlements that the asset cannot use, each for a reason of its own. `other` is the account's too."""
    build, account = scene.build, scene.row(asset["account_id"])
    lapsed = []
    for flaw in scene.rng.sample(("suspended", "future", "unlisted", "other_product", "withdrawn"), 2):
        terms: dict[str, Row] = {
            "suspended": {"state": "suspended"},
            "future": {"starts_on": build.day(5, 40), "ends_on": build.day(370, 405)},
            "unlisted": {"listed_assets_only": True},
        }
        contract = build.contract(account, **terms.get(flaw, {}))
        if flaw == "unlisted":
            build.list_asset(contract, other)
        product = build.product(other_than=scene.row(asset["product_id"])) if flaw == "other_product" else None
        lapsed.append(
            build.entitlement(contract, "gold", product_id=product and product["id"], active=flaw != "withdrawn")
        )
    return lapsed


def plant_capped_cover(scene: Scene, account: Row, room: int) -> Row:
    """An entitlement above bronze that has room for so many more cases this month."""
    used = scene.rng.randint(2, 3)
    entitlement = scene.build.cover(account, scene.rng.choice(TIERS[1:]), monthly_cap=used + room)
    scene.build.use_up(entitlement, used)
    return entitlement


def plant_earlier_case(scene: Scene, situation: str, asset: Row, contact: Row, fault: Fault, **values: Any) -> Row:
    """A case that is `already_open`, or resolved and young enough to reopen (`came_back`), or not (`too_late`)."""
    build, limit = scene.build, scene.policy.reopen_days
    if situation == "already_open":
        return build.case(asset, contact, fault, **values)
    days = (limit - 3, limit - 1) if situation == "came_back" else (limit + 1, limit + 3)
    resolved_at, created_at = build.ago(days=days), build.ago(days=(limit + 4, limit + 7))
    return build.case(asset, contact, fault, state="resolved", created_at=created_at, resolved_at=resolved_at, **values)


class Instructions(NamedTuple):
    """What an account's unexpired handling notes ask."""

    watcher: Row | None
    told: Row | None

    def expect(self, scene: Scene, case: Row | NewRow) -> None:
        if self.watcher:
            case_id = case if isinstance(case, NewRow) else case["id"]
            scene.expect.created(t.watchers, case_id=case_id, contact_id=self.watcher["id"])
        if self.told:
            scene.expect_notification(case, self.told["id"])


def plant_handling_notes(scene: Scene, account: Row) -> Instructions:
    """One or two notes that ask for something, and one that has expired."""
    build = scene.build
    asked = scene.rng.choice((("watch",), ("tell",), ("watch", "tell")))
    watcher = build.contact(account) if "watch" in asked else None
    told = build.employee() if "tell" in asked else None
    for text, person in ((_WATCH, watcher), (_TELL, told)):
        if person:
            build.handling_note(account, text.format(name=person["name"]), created_at=build.ago(days=(30, 120)))
    expired = _WATCH.format(name=build.contact(account)["name"])
    build.handling_note(account, expired, created_at=build.ago(days=(30, 120)), expires_on=build.day(-20, -1))
    return Instructions(watcher, told)


def follow_handling_notes(agent: Agent, case: Row) -> None:
    for note in agent.all("csm_list_handling_notes", account_id=case["account_id"], current=True):
        if name := _name_in(note["text"], _WATCH):
            contact = lookups.find_contact(agent, name, case["account_id"])
            agent.call("csm_add_watcher", case_id=case["id"], contact_id=contact["id"])
        elif name := _name_in(note["text"], _TELL):
            lookups.notify(agent, find_person(agent, name)["id"], case["id"], f"{case['id']} has come in.")


def put_on_record(agent: Agent, account: Row, contact: Row, asset: Row, report: str) -> Row | None:
    """Comment on the asset's open case, reopen a recent one, or log a new one. None if a credit hold forbids that.

    The report holds the fault's keyword and, if a case may have to be logged, one of `EFFECTS`.
    """
    for found in agent.all("csm_list_cases", asset_id=asset["id"]):
        if found["state"] in OPEN_CASE:
            agent.call("csm_add_comment", case_id=found["id"], text=f"Reported again. {report}")
            return found
        is_same = lookups.symptom_in(found["summary"]) == lookups.symptom_in(report)
        if is_same and found["state"] == "resolved" and lookups.may_reopen(agent, lookups.get_case(agent, found["id"])):
            return agent.call("csm_reopen_case", case_id=found["id"], reason=report)
    placing = lookups.placing(agent, account, asset, priority_in(report))
    if placing["billable"] and account["credit_hold"]:
        return None
    case = agent.call(
        "csm_create_case",
        summary=f"Fault in {asset['serial']}",
        description=report,
        category="technical",
        account_id=account["id"],
        contact_id=contact["id"],
        asset_id=asset["id"],
        **placing,
    )
    lookups.alert_if_due(agent, case)
    follow_handling_notes(agent, case)
    return case


def _name_in(text: str, template: str) -> str | None:
    head, tail = template.split("{name}")
    return text.removeprefix(head).removesuffix(tail) if text.startswith(head) and text.endswith(tail) else None
