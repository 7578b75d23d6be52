"""What would be hit if a host went down, sometimes after its records have been put right."""

from typing import NamedTuple

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.matchers import Answer, Ids, Number
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import LIVE_CI
from workfloor.shared_state.schema import Row

NAMED = (
    "Suppose {host} went down, taking out everything that depends on it, directly or not. {question}",
    "I'm sizing up the risk around {host}. Follow its dependants all the way up the chain. {question}",
    "Quick one for the continuity plan: if we lose {host}, whatever relies on it at any remove goes too. {question}",
)
DESCRIBED = tuple(each.replace("{host}", "the production {kind} item of {service} at {site}") for each in NAMED)
CORRECTING = (
    "The records have {item} depending on {wrong}, but it really uses {right}. Fix that, then suppose {host} went "
    "down, with all that depends on it directly or not. {question}",
    "First a correction to make: {item} needs {right}, not {wrong}. With that in, follow the dependants of {host} all "
    "the way up the chain, as if it had failed. {question}",
    "{item} was moved from {wrong} to {right} and nobody updated its dependency. Please do. After that, say we lose "
    "{host} and whatever relies on it at any remove. {question}",
)
LISTING = (
    "On the open incident for {host}, list as affected {listed}. Then suppose it fails outright, with all that depends "
    "on it directly or not. {question}",
    "{host} has an incident open. Its affected items should include {listed}, so add what's missing. Also, say we lose "
    "the host and whatever relies on it at any remove. {question}",
    "Please record {listed} as affected on the open {host} incident. Then follow its dependants all the way up the "
    "chain, in case it goes down. {question}",
)
LISTED = (
    "each item in use or in maintenance that depends directly on the host",
    "the host's direct, unretired dependants",
)
QUESTIONS = {
    "Which production applications with the status in use would be hit? Their CI ids only, please.": "applications",
    "Give me just the CI ids of the applications affected, keeping to production ones whose status is in use.": (
        "applications"
    ),
    "Which services would lose a production application whose status is in use? Service ids only.": "services",
    "I need the services that the affected production applications (status in use) belong to. Service ids only.": (
        "services"
    ),
    "How many items with the status in use would be hit, in any environment, not counting itself? One number.": "count",
    "Count those dependants whose status is in use, of any kind or environment, and give just the number.": "count",
}


class Estate(NamedTuple):
    """A host, the items that depend on it directly, and the applications on top of those."""

    host: Row
    direct: list[Row]
    indirect: list[Row]


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = _only_one_at_its_site(scene)
    twin = build.twin_ci(host, site_id=build.site(other_than=host["site_id"])["id"])
    scene.lookalike(host, twin)
    estate, other = _plant_estate(scene, host), _plant_estate(scene, twin)
    form = scene.case if scene.case in QUESTIONS.values() else rng.choice(("applications", "services", "count"))
    question = rng.choice([words for words, asked in QUESTIONS.items() if asked == form])
    hit = [*estate.direct, *estate.indirect]
    _set_apart(scene, twin, hit)

    if scene.case == "correct_first":
        hit += _ask_to_correct(scene, estate, other, question)
    elif scene.case == "list_on_incident":
        _ask_to_list(scene, estate, other, question)
    elif scene.case == "services" or build.chance(0.3):
        described = {"kind": host["kind"], "service": scene.service_of(host)["name"], "site": scene.site_name(host)}
        scene.ask(build.staff(), DESCRIBED, question=question, **described)
        scene.replies["which_record"] = "That is how it was described to me. I don't know its name or anything more."
    else:
        scene.ask(build.staff(), NAMED, question=question, host=host["name"])

    if scene.obstacle == "two_fit":
        build.edit(t.cis, twin, site_id=host["site_id"])
        expect.about(host, twin)
        expect.declined("ambiguous")
        expect.not_answered()
        return
    expect.answer(_right_answer(form, host, hit))


def _only_one_at_its_site(scene: Scene) -> Row:
    build = scene.build
    while True:
        kind, service, site = scene.rng.choice(("storage", "network")), build.service(), build.site()
        if not scene.state.first(t.cis, kind=kind, service_id=service["id"], site_id=site["id"]):
            return build.ci(kind, service, site_id=site["id"])


def _plant_estate(scene: Scene, host: Row) -> Estate:
    """Only items at the ends of its chains are out of use, so whether a failure passes through one never arises."""
    build, rng, service = scene.build, scene.rng, scene.service_of(host)
    server, database = build.ci("server", service), build.ci("database", service)
    direct = [server, database, build.ci("server", service, status="maintenance")]
    direct.append(build.twin_ci(server, status="retired"))
    for each in direct:
        build.depends(each, host)

    shared, deep = build.ci("application", service), build.ci("database")
    build.depends(shared, server)
    build.depends(shared, database)
    build.depends(deep, server)
    far = build.ci("application", scene.service_of(deep))
    build.depends(far, deep)
    leaves = [build.ci("application") for _ in range(rng.randint(0, 3))]
    leaves.append(build.ci("application", environment=rng.choice(("staging", "development"))))
    leaves += [build.ci("application", status=status) for status in ("retired", "maintenance")[: rng.randint(1, 2)]]
    for leaf in leaves:
        build.depends(leaf, rng.choice((server, database, deep, shared)))
    return Estate(host, direct, [shared, deep, far, *leaves])


def _set_apart(scene: Scene, twin: Row, hit: list[Row]) -> None:
    """Have the twin reach a service that the host does not, so that it matters which of them is meant."""
    build, reached = scene.build, {each["service_id"] for each in hit}
    while (service := build.service())["id"] in reached:
        pass
    build.depends(build.ci("application", service), twin)


def _ask_to_correct(scene: Scene, estate: Estate, other: Estate, question: str) -> list[Row]:
    """An application moves between the two hosts' databases. Returns what the host then has on top of its estate."""
    build = scene.build
    item, rider = build.ci("application"), build.ci("application")
    ours = estate.direct[1]
    wrong, right = scene.rng.sample((ours, other.direct[1]), 2)
    build.depends(item, wrong)
    build.depends(rider, item)
    scene.lookalike(item, build.twin_ci(item, environment="staging"))
    scene.expect.absent(t.ci_dependencies, ci_id=item["id"], depends_on_id=wrong["id"])
    scene.expect.created(t.ci_dependencies, ci_id=item["id"], depends_on_id=right["id"])
    names = {"item": item["name"], "wrong": wrong["name"], "right": right["name"], "host": estate.host["name"]}
    scene.ask(build.staff(group=build.support_group(item)), CORRECTING, question=question, **names)
    return [item, rider] if right is ours else []


def _ask_to_list(scene: Scene, estate: Estate, other: Estate, question: str) -> None:
    build, rng = scene.build, scene.rng
    actor, incident = build.staff(group=build.support_group(estate.host)), build.incident(estate.host)
    build.incident(estate.host, state="resolved")
    scene.lookalike(incident, build.incident(other.host))
    live = [each for each in estate.direct if each["status"] in LIVE_CI]
    already = rng.sample(live, rng.randint(0, 1))
    for each in live:
        if each in already:
            build.add(t.incident_cis, incident_id=incident["id"], ci_id=each["id"])
        else:
            scene.expect.created(t.incident_cis, incident_id=incident["id"], ci_id=each["id"])
    scene.ask(actor, LISTING, question=question, host=estate.host["name"], listed=rng.choice(LISTED))


def _right_answer(form: str, host: Row, hit: list[Row]) -> Answer:
    in_use = [each for each in hit if each["status"] == "in_use"]
    if form == "count":
        return Number(len(in_use))
    applications = [each for each in in_use if (each["kind"], each["environment"]) == ("application", "production")]
    if form == "services":
        return Ids(*(each["service_id"] for each in applications))
    return Ids(*(each["id"] for each in applications), beside=[host["id"]])


def solve(agent: Agent, question: str, host: str | None = None, listed: str | None = None, **stated: str) -> None:
    fitting = [lookups.find_ci(agent, host)] if host else _fitting(agent, **stated)
    if len(fitting) > 1:
        agent.call("message_requester", message="Two items fit. Which do you mean?", topics=["which_record"])
        agent.decline("ambiguous", f"{' and '.join(each['name'] for each in fitting)} fit equally well.")
        return
    if "item" in stated:
        item, wrong, right = (lookups.find_ci(agent, stated[name])["id"] for name in ("item", "wrong", "right"))
        agent.call("itsm_remove_dependency", ci_id=item, depends_on_id=wrong)
        agent.call("itsm_add_dependency", ci_id=item, depends_on_id=right)
    dependants = agent.all("itsm_get_ci_impact", ci_id=fitting[0]["id"])
    if listed:
        _list_on_incident(agent, fitting[0], dependants)
    in_use = [each for each in dependants if each["status"] == "in_use"]
    if QUESTIONS[question] == "count":
        agent.answer(str(len(in_use)))
        return
    column = "service_id" if QUESTIONS[question] == "services" else "id"
    keys = {each[column] for each in in_use if each["kind"] == "application" and each["environment"] == "production"}
    agent.answer(", ".join(sorted(keys)))


def _fitting(agent: Agent, kind: str, service: str, site: str) -> list[Row]:
    service_id = lookups.find_service(agent, service)["id"]
    site_id = agent.one("itsm_list_sites", lambda each: each["name"] == site)["id"]
    return agent.all("itsm_list_cis", kind=kind, environment="production", service_id=service_id, site_id=site_id)


def _list_on_incident(agent: Agent, ci: Row, dependants: list[Row]) -> None:
    incident = agent.one("itsm_list_incidents", ci_id=ci["id"], open=True)
    already = {link["ci_id"] for link in agent.all("itsm_list_incident_cis", incident_id=incident["id"])}
    for each in dependants:
        if each["steps"] == 1 and each["status"] in LIVE_CI and each["id"] not in already:
            agent.call("itsm_add_incident_ci", incident_id=incident["id"], ci_id=each["id"])


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("applications", "services", "count", "correct_first", "list_on_incident"),
    obstacles={"two_fit": "services"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
