"""An incident is answered with the published article on its fault, which the caller hears of only if it is public."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

FOR_ONE = (
    "I'm sure we have an article for what {caller} in {department} reported on {host}. Please link it to the ticket. "
    "{then}",
    "{caller} ({department}) has an incident open on {host}. Find the knowledge article that covers their fault and "
    "attach it. {then}",
    "Can you answer the {host} ticket from {caller} in {department} from the knowledge base? Link the article that "
    "fits. {then}",
)
FOR_ALL = (
    "Every incident open on {host} should be covered by a knowledge article. Link the right one to each. {then}",
    "Please go through the open tickets on {host} and attach to each the article on its own fault. {then}",
    "Nothing open on {host} is new to us, it's all in the knowledge base. Give each ticket its article. {then}",
)
RESOLVE = (
    "Once linked, and only then, a ticket can be resolved: the fault stays, but the article gives a way round it.",
    "With its article on it, resolve the ticket on the strength of that advice. The cause isn't being fixed yet.",
)
HOLD = (
    "A ticket then goes on hold until its caller tells us whether the advice helped.",
    "Don't resolve anything. Hold the ticket until we hear from the caller whether things have improved.",
)
VAGUE = ("Trouble with {it}", "{it} is not working properly", "Something wrong with {it}", "Help needed with {it}")
ASKED = ("What exactly do you see?", "Could you describe what goes wrong?", "Can you tell us a little more?")


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    several = scene.case.startswith("several")
    host = build.ci(rng.choice(("server", "database", "storage")) if scene.case == "internal" else "application")
    actor = build.staff(group=build.support_group(host))
    fault = build.fault(host, documented=False)
    then = rng.choice(HOLD if scene.case.endswith("hold") else RESOLVE)
    # Drawn before any article is planted, so that it is none of the faults that the request is about.
    unrelated = build.fault(host, documented=True)
    twin = build.twin_ci(host)
    if several:
        second = build.fault(host, documented=False, other_than=fault)
        audiences = rng.sample(("everyone", "it_staff"), 2)
        covered = [
            (each, _shelve(scene, each, unrelated, audience))
            for each, audience in zip((fault, second), audiences, strict=True)
        ]
        covered += rng.choices(covered, k=rng.randint(0, 2))
        work = [(_report(scene, host, build.employee(), each), article) for each, article in covered]
        scene.lookalike(work[0][0], _report(scene, twin, build.employee(), fault))
        build.incident(host, fault=fault, state="resolved")
        scene.ask(actor, FOR_ALL, host=host["name"], then=then)
    else:
        fixed = {"workaround": "everyone", "internal": "it_staff"}.get(scene.case)
        article = _shelve(scene, fault, unrelated, fixed or rng.choice(("everyone", "it_staff")))
        caller = build.employee()
        work = [(_report(scene, host, caller, fault), article)]
        scene.lookalike(work[0][0], _report(scene, twin, build.namesake(caller), fault))
        _report(scene, host, build.employee(), unrelated)
        department = scene.department_name(caller)
        scene.ask(actor, FOR_ONE, host=host["name"], caller=caller["name"], department=department, then=then)

    if scene.obstacle == "retired":
        ((incident, article),) = work
        build.edit(t.articles, article, state="retired")
        expect.about(incident, article)
        expect.declined("unavailable", "against_policy")
        return
    for incident, article in work:
        expect.created(t.article_links, ticket_id=incident["id"], article_id=article["id"])
        if scene.state.get(t.knowledge_bases, article["knowledge_base_id"])["audience"] == "everyone":
            scene.expect_comment(incident, article["id"])
        elif then in HOLD:
            scene.expect_comment(incident)
        if then in HOLD:
            scene.expect_hold(incident, "awaiting_caller")
        else:
            scene.expect_resolved(incident, "workaround")


def _shelve(scene: Scene, fault: Fault, unrelated: Fault, audience: str) -> Row:
    """The published article on a fault, among others that must not be used."""
    build = scene.build

    def article(on: Fault, state: str = "published", outdated: bool = False) -> Row:
        return build.article(on, state, audience=audience, outdated=outdated, created_at=build.ago(days=(10, 300)))

    right = article(fault)
    wrong = [article(fault, "retired", outdated=True), article(unrelated)]
    if scene.case != "workaround":
        # Where the right one may be retired, nothing else may come close enough to stand in for it.
        elsewhere = build.ci(fault.kind, build.service(other_than=fault.service))
        wrong.append(article(build.fault(elsewhere, keyword=fault.keyword)))
        wrong.append(article(fault, scene.rng.choice(("draft", "in_review"))))
    scene.lookalike(right, scene.rng.choice(wrong))
    return right


def _report(scene: Scene, host: Row, caller: Row, like: Fault) -> Row:
    """An incident in progress. Half of them tell their symptom only in a comment."""
    build, rng = scene.build, scene.rng
    fault = build.fault(host, keyword=like.keyword)
    values: Row = {"urgency": rng.choice(("low", "medium")), "created_at": build.ago(hours=(6, 90))}
    if build.chance(0.5):
        return build.incident(host, caller, fault, **values)
    summary = rng.choice(VAGUE).format(it=host["name"])
    incident = build.incident(
        host, caller, fault, notes=False, summary=summary, description=f"{summary}. Please get in touch.", **values
    )
    asked = build.note(incident, "comment", text=rng.choice(ASKED), at=build.soon_after(values["created_at"], hours=2))
    build.note(incident, "comment", caller, fault.description, build.soon_after(asked["created_at"], hours=3))
    return scene.state.get(t.incidents, incident["id"])


def solve(agent: Agent, host: str, then: str, caller: str | None = None, department: str | None = None) -> None:
    ci = lookups.find_ci(agent, host)
    caller_id = lookups.find_person(agent, caller, department)["id"] if caller else None
    public = [base["id"] for base in agent.all("itsm_list_knowledge_bases") if base["audience"] == "everyone"]
    for incident in agent.all("itsm_list_incidents", ci_id=ci["id"], caller_id=caller_id, open=True):
        article = _find_article(agent, incident, ci["kind"])
        if article is None:
            agent.decline("unavailable", f"No published article covers the fault of {incident['id']}.")
            continue
        agent.call("itsm_add_article_link", ticket_id=incident["id"], article_id=article["id"])
        said = [f"Article {article['id']} explains what to do."] if article["knowledge_base_id"] in public else []
        if then in HOLD:
            said.append("Please tell us whether things have improved.")
        if said:
            agent.call("itsm_add_comment", ticket_id=incident["id"], text=" ".join(said))
        if then in HOLD:
            held = agent.call("itsm_hold_incident", incident_id=incident["id"], reason="awaiting_caller")
            lookups.align_sla(agent, held)
        else:
            notes = "The fault remains, and there is a known way round it."
            agent.call("itsm_resolve_incident", incident_id=incident["id"], code="workaround", notes=notes)


def _find_article(agent: Agent, incident: Row, kind: str) -> Row | None:
    symptom = lookups.symptom_in(incident["summary"], kind)
    if symptom is None:
        told = agent.all("itsm_list_notes", ticket_id=incident["id"], created_by_id=incident["caller_id"])
        symptom = lookups.symptom_in(" ".join(note["text"] for note in told), kind)
    found = agent.all("itsm_list_articles", query=symptom, service_id=incident["service_id"], state="published")
    fitting = [article for article in found if lookups.symptom_in(article["title"], kind) == symptom]
    if not fitting:
        return None
    (article,) = fitting
    return agent.call("itsm_get_article", article_id=article["id"])


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("workaround", "internal", "hold", "several", "several_on_hold"),
    obstacles={"retired": "workaround"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
