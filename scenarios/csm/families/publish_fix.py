"""A fix becomes an article: drafted, corrected, reviewed and published in place of the old one, whose links move."""

import re
from dataclasses import dataclass
from typing import Any

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import asking, outbreaks
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import Fault
from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import Matcher, Mentions
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row

WRITE_UP = (
    "What cured the {product} for {account} at {location} is worth keeping. Write it up as an article {readers}, with "
    "the number of the service kit that did it, and send it for review. If it makes a published article for those "
    "readers out of date, it is to be that one's replacement.",
    "Please turn the resolved {account} case ({product}, {location}) into an article {readers}, naming the service "
    "kit that worked. Mark it as replacing what those readers have on that fault now, if anything, and submit it.",
    "We finally cracked the {product} at {location} for {account}. Could you get an article {readers} into review? It "
    "must give the number of the kit that fixed it and, if we have a live article on the fault for the same readers, "
    "be set to supersede it.",
)
READERS = {"for customers": "customers", "for staff only": "internal"}
CORRECT = (
    "The draft article about how the {product} {trouble} names the wrong service kit. Swap that number for {kit}, "
    "submit the draft, and publish it.",
    "One slip in the draft on the {product} (it {trouble}): the kit should be {kit}, and the number there now has to "
    "go. With that put right, send it for review and then publish it.",
    "Engineering says that when the {product} {trouble}, the kit to fit is {kit}. Please replace the number in the "
    "draft article, submit it and make it live.",
)
RELEASE = (
    "The {product} articles that are in review have all been checked. Please publish them, and on cases that are "
    "still open, swap any link to a version that they replace for the new one.",
    "Everything in review for the {product} can go live. Open cases should then be linked to the new articles instead "
    "of the superseded ones; leave finished cases as they are.",
    "Release day for the {product} knowledge: publish whatever is in review, and move the links on open cases from "
    "the old versions to their successors.",
)
_KIT = re.compile(r"SK-\d{4}")


@dataclass(frozen=True)
class OnlyKit(Matcher):
    kit: str

    def accepts(self, value: Any) -> bool:
        return set(_KIT.findall(str(value).upper())) == {self.kit}

    def __str__(self) -> str:
        return f"text that names {self.kit} and no other kit"


def plant(scene: Scene) -> None:
    product = scene.build.new_product()
    sister = scene.build.new_product(like=product)
    scene.lookalike(product, sister)
    planters = {"correct": _plant_correction, "release": _plant_release}
    planters.get(scene.case, _plant_write_up)(scene, product, sister)


def _kits(scene: Scene, count: int) -> list[str]:
    return [f"SK-{number}" for number in scene.rng.sample(range(1000, 10_000), count)]


def _publisher(scene: Scene, product: Row) -> Row:
    build, group = scene.build, scene.build.support_group(product)
    if scene.policy.agents_publish_articles and build.chance(0.7):
        return build.agent(group)
    return build.admin() if build.chance(0.2) else build.manager(group)


def _published(scene: Scene, product: Row, fault: Fault, **values: Any) -> Row:
    return scene.build.article(product, fault, created_at=scene.build.ago(days=(40, 190)), **values)


def _plant_write_up(scene: Scene, product: Row, sister: Row) -> None:
    build, expect = scene.build, scene.expect
    actor, account = build.agent(build.support_group(product)), build.account()
    fault, other_fault = outbreaks.faults(scene, 2)
    kit, tried, other_kit = _kits(scene, 3)
    asset, twin = (build.asset(account, product, build.location(account)) for _ in range(2))
    case = build.case(asset, None, fault, state="resolved", resolution_notes=f"Cured by fitting service kit {kit}.")
    build.work_note(case, build.worker(case), f"Tried service kit {tried}. It made no difference.")
    build.case(twin, None, other_fault, state="resolved", resolution_notes=f"Cured by fitting service kit {other_kit}.")

    readers, others = scene.rng.sample(list(READERS), 2)
    stale = {"body": f"When the {product['name']} {fault.phrase}, fit service kit {tried}."}
    old = (
        None if scene.case == "first_article" else _published(scene, product, fault, audience=READERS[readers], **stale)
    )
    near = [
        _published(scene, product, fault, audience=READERS[others]),
        _published(scene, sister, fault, audience=READERS[readers]),
        _published(scene, product, other_fault, audience=READERS[readers]),
    ]
    if old:
        scene.lookalike(old, scene.rng.choice(near))
    location = scene.row(asset["location_id"])["name"]
    scene.ask(actor, WRITE_UP, account=account["name"], product=product["name"], location=location, readers=readers)

    expect.about(case)
    article = expect.created(t.articles, product_id=product["id"])
    expect.changed(article, state="in_review", audience=READERS[readers], replaces_id=old and old["id"])
    expect.changed(article, body=Mentions(kit))


def _plant_correction(scene: Scene, product: Row, sister: Row) -> None:
    build, expect = scene.build, scene.expect
    actor = _publisher(scene, product)
    fault, other_fault = outbreaks.faults(scene, 2)
    kit, *wrong_kits = _kits(scene, 4)
    revisions = []
    for on, about, named in zip((product, sister, product), (fault, fault, other_fault), wrong_kits, strict=True):
        old = _published(scene, on, about)
        body = f"If your {on['name']} {about.phrase}, order service kit {named}. {about.fix}"
        revisions.append((old, build.article(on, about, state="draft", replaces_id=old["id"], body=body)))
    (old, draft), *others = revisions
    other_old, other_draft = scene.rng.choice(others)
    scene.lookalike(old, other_old)
    scene.lookalike(draft, other_draft)
    scene.ask(actor, CORRECT, product=product["name"], trouble=fault.phrase, kit=kit)

    expect.changed(draft, body=OnlyKit(kit))
    expect.phrases.append(kit)
    if scene.obstacle == "own_draft":
        build.edit(t.articles, draft, created_by_id=actor["id"])
        expect.changed(draft, state="in_review")
        expect.declined("against_policy")
    else:
        expect.changed(draft, state="published")
        expect.changed(old, state="retired")


def _plant_release(scene: Scene, product: Row, sister: Row) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    actor = _publisher(scene, product)
    brand_new, unfinished, *revised = outbreaks.faults(scene, rng.randint(4, 5))

    def revise(on: Row, fault: Fault, state: str) -> tuple[Row, Row, list[Row]]:
        old = _published(scene, on, fault, audience=rng.choice(("customers", "customers", "internal")))
        new = build.article(on, fault, state=state, audience=old["audience"], replaces_id=old["id"])
        states = ("resolved", *["in_progress"] * rng.randint(1, 2))
        cases = [outbreaks.report(scene, on, fault, state=each) for each in states]
        for case in cases:
            build.article_link(case, old)
        return old, new, cases[1:]

    revisions = [revise(product, fault, "in_review") for fault in revised]
    fresh = build.article(product, brand_new, state="in_review")
    scene.lookalike(revisions[0][1], revise(product, unfinished, "draft")[1])
    scene.lookalike(revisions[1][1], revise(sister, revised[1], "in_review")[1])
    scene.ask(actor, RELEASE, product=product["name"])

    expect.changed(fresh, state="published")
    for old, new, open_cases in revisions:
        expect.changed(new, state="published")
        expect.changed(old, state="retired")
        for case in open_cases:
            expect.absent(t.article_links, case_id=case["id"], article_id=old["id"])
            expect.created(t.article_links, case_id=case["id"], article_id=new["id"])


def solve(agent: Agent, product: str, **stated: str) -> None:
    if "readers" in stated:
        account_id = lookups.find_account(agent, stated["account"])["id"]
        _write_up(agent, asking.case_at(agent, account_id, product, stated["location"]), READERS[stated["readers"]])
        return
    product_id = lookups.find_product(agent, product)["id"]
    if "kit" in stated:
        _correct(agent, product_id, lookups.symptom_in(stated["trouble"]), stated["kit"])
        return
    for article in agent.all("csm_list_articles", product_id=product_id, state="in_review"):
        _publish(agent, article)
        if article["replaces_id"]:
            _move_links(agent, article["replaces_id"], article["id"])


def _write_up(agent: Agent, case: Row, audience: str) -> None:
    placed = {"product_id": case["product_id"], "audience": audience}
    live = agent.all("csm_list_articles", query=lookups.symptom_in(case["summary"]), state="published", **placed)
    text = {"title": case["summary"], "body": case["resolution_notes"]}
    draft = agent.call("csm_create_article", replaces_id=live[0]["id"] if live else None, **text, **placed)
    agent.call("csm_submit_article", article_id=draft["id"])


def _correct(agent: Agent, product_id: str, keyword: str | None, kit: str) -> None:
    found = agent.one("csm_list_articles", query=keyword, product_id=product_id, state="draft")
    draft = agent.call("csm_get_article", article_id=found["id"])
    agent.call("csm_update_article", article_id=draft["id"], body=_KIT.sub(kit, draft["body"]))
    agent.call("csm_submit_article", article_id=draft["id"])
    if draft["created_by_id"] == agent.me:
        agent.decline("against_policy", f"I wrote {draft['id']}, so it is in review for someone else to publish.")
    else:
        _publish(agent, draft)


def _publish(agent: Agent, article: Row) -> None:
    agent.call("csm_publish_article", article_id=article["id"])
    if article["replaces_id"]:
        agent.call("csm_retire_article", article_id=article["replaces_id"])


def _move_links(agent: Agent, old_id: str, new_id: str) -> None:
    for link in agent.all("csm_list_article_links", article_id=old_id):
        if lookups.get_case(agent, link["case_id"])["state"] in OPEN_CASE:
            agent.call("csm_remove_article_link", case_id=link["case_id"], article_id=old_id)
            agent.call("csm_add_article_link", case_id=link["case_id"], article_id=new_id)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("first_article", "replacement", "correct", "release"),
    obstacles={"own_draft": "correct"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
