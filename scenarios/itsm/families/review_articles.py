"""A service's articles have passed review, and take the place of those that they replace."""

from typing import NamedTuple

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.scenarios.itsm.world.estate import DEVICE_SERVICE, PRINT_SERVICE
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import OPEN_INCIDENT
from workfloor.shared_state.schema import Row

WORDINGS = (
    "I've read through the articles that are in review for the {service} service, and they're fine. Please publish "
    "them.",
    "Can you clear the knowledge review queue for {service}? Everything in review under that service is good to go "
    "live.",
    "{service} articles: the ones waiting in review have been checked, so get them all published.",
)
RELINK = (
    "Open incidents that are linked to a version they replace should be linked to the new one instead.",
    "Where an incident that's still open points at a superseded article, swap that link for its successor.",
    "Then move the links on open incidents from the old versions to the new.",
)
FEEDBACK = (
    "The rewrites answer the complaints, so mark all the unhelpful feedback on the versions they replace as addressed.",
    "Any feedback saying that one of the superseded versions didn't help can be ticked off as dealt with.",
    "Also mark the negative feedback on whatever they replace as addressed.",
)


class Revision(NamedTuple):
    fault: Fault
    old: Row
    new: Row


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    service = _quiet_service(scene)
    as_agent = scene.policy.agents_publish_articles and build.chance(0.7)
    actor = build.staff(group=build.service_desk()) if as_agent else build.staff("manager")
    author = build.staff(group=build.support_group(service))
    audiences = rng.sample(("everyone", "it_staff"), 2)
    revisions = [_revision(scene, service, author, "in_review", audience) for audience in audiences]
    fresh = [
        build.article(_unwritten_fault(scene, service, "everyone"), "in_review", created_by_id=author["id"])
        for _ in range(rng.randint(0, 1))
    ]

    # The same author has a rewrite that is still a draft, and one in review for another service.
    unfinished = _revision(scene, service, author, "draft", "everyone")
    elsewhere = _revision(scene, build.service(other_than=service), author, "in_review", "it_staff")
    scene.lookalike(revisions[0].new, unfinished.new)
    scene.lookalike(revisions[1].new, elsewhere.new)
    scene.lookalike(revisions[0].old, unfinished.old)

    extras: Row = {}
    if scene.case in ("relink", "relink_and_feedback"):
        extras["relink"] = rng.choice(RELINK)
    if scene.case in ("feedback", "relink_and_feedback"):
        extras["feedback"] = rng.choice(FEEDBACK)
    for revision in revisions:
        _plant_links(scene, revision, moved="relink" in extras)
        _plant_feedback(scene, revision, answered="feedback" in extras)
    _plant_links(scene, unfinished, moved=False)
    _plant_feedback(scene, unfinished, answered=False)
    tail = "".join(f" {{{name}}}" for name in extras)
    scene.ask(actor, [wording + tail for wording in WORDINGS], service=service["name"], **extras)

    if scene.obstacle == "own_article":
        own = revisions.pop()
        build.edit(t.articles, own.new, created_by_id=actor["id"])
        expect.about(own.new, own.old)
        expect.declined("against_policy")
    for revision in revisions:
        expect.changed(revision.new, state="published")
        expect.changed(revision.old, state="retired")
    for article in fresh:
        expect.changed(article, state="published")


def _quiet_service(scene: Scene) -> Row:
    """A service with nothing in review, and nothing replaced that a request might be taken to cover."""
    busy = "SELECT service_id FROM itsm_articles WHERE state = 'in_review' OR replaces_id IS NOT NULL"
    return scene.build.pick(
        t.services, f"active AND name NOT IN (?, ?) AND id NOT IN ({busy})", DEVICE_SERVICE, PRINT_SERVICE
    )


def _unwritten_fault(scene: Scene, service: Row, audience: str) -> Fault:
    """A fault of a new item of the service, on which the service has no article yet."""
    build = scene.build
    titles = " ".join(each["title"].lower() for each in scene.state.find(t.articles, service_id=service["id"]))
    while True:
        kind = "application" if audience == "everyone" else scene.rng.choice(("database", "server", "storage"))
        fault = build.fault(build.ci(kind, service))
        if fault.keyword not in titles:
            return fault


def _revision(scene: Scene, service: Row, author: Row, state: str, audience: str) -> Revision:
    build, fault = scene.build, _unwritten_fault(scene, service, audience)
    old = build.article(fault, audience=audience, outdated=True)
    return Revision(fault, old, build.article(fault, state, replaces=old, created_by_id=author["id"]))


def _plant_links(scene: Scene, revision: Revision, *, moved: bool) -> None:
    build, expect = scene.build, scene.expect
    fault, old, new = revision
    public = scene.state.get(t.knowledge_bases, old["knowledge_base_id"])["audience"] == "everyone"
    for state in ("resolved", *scene.rng.choices(("in_progress", "on_hold"), k=scene.rng.randint(1, 2))):
        incident = build.incident(fault=build.fault(fault.ci, keyword=fault.keyword), state=state)
        build.add(t.article_links, ticket_id=incident["id"], article_id=old["id"])
        if public:
            build.note(incident, "comment", text=f"Article {old['id']} may help with this.")
        if moved and state in OPEN_INCIDENT:
            expect.absent(t.article_links, ticket_id=incident["id"], article_id=old["id"])
            expect.created(t.article_links, ticket_id=incident["id"], article_id=new["id"])
            if public:
                scene.expect_comment(incident, new["id"])


def _plant_feedback(scene: Scene, revision: Revision, *, answered: bool) -> None:
    build = scene.build
    praise = build.feedback(revision.old)
    complaints = [build.feedback(revision.old, helpful=False) for _ in range(scene.rng.randint(1, 2))]
    if answered:
        scene.lookalike(complaints[0], praise)
        for complaint in complaints:
            scene.expect.changed(complaint, addressed=True)


def solve(agent: Agent, service: str, relink: str | None = None, feedback: str | None = None) -> None:
    service_id = lookups.find_service(agent, service)["id"]
    bases = agent.all("itsm_list_knowledge_bases") if relink else []
    public = {base["id"] for base in bases if base["audience"] == "everyone"}
    for article in agent.all("itsm_list_articles", service_id=service_id, state="in_review"):
        if article["created_by_id"] == agent.me:
            agent.decline("against_policy", f"I wrote {article['id']}, so someone else has to publish it.")
            continue
        agent.call("itsm_publish_article", article_id=article["id"])
        if not (old_id := article["replaces_id"]):
            continue
        agent.call("itsm_retire_article", article_id=old_id)
        if relink:
            _move_links(agent, article, tell_caller=article["knowledge_base_id"] in public)
        if feedback:
            for each in agent.all("itsm_list_article_feedback", article_id=old_id, helpful=False, addressed=False):
                agent.call("itsm_update_article_feedback", feedback_id=each["id"], addressed=True)


def _move_links(agent: Agent, article: Row, *, tell_caller: bool) -> None:
    for link in agent.all("itsm_list_article_links", article_id=article["replaces_id"]):
        ticket_id = link["ticket_id"]
        if agent.call("itsm_get_incident", incident_id=ticket_id)["state"] not in OPEN_INCIDENT:
            continue
        agent.call("itsm_remove_article_link", ticket_id=ticket_id, article_id=article["replaces_id"])
        agent.call("itsm_add_article_link", ticket_id=ticket_id, article_id=article["id"])
        if tell_caller:
            agent.call("itsm_add_comment", ticket_id=ticket_id, text=f"Our advice is now in article {article['id']}.")


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("publish", "relink", "feedback", "relink_and_feedback"),
    obstacles={"own_article": "publish"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
