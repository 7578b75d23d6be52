"""A customer's question is answered with the published article that is meant for them, and with no other."""

from typing import Any

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import asking, outbreaks
from workfloor.scenarios.csm.routines.grounds import covered_account
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import Fault
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

SETTLED = (
    "I've talked {account} through their question on the {product} at {location}, and the advice was all they needed. "
    "Point them to the article that covers it, and resolve the case.",
    "The {account} case on the {product} at {location} is only a query, and nothing needs mending. Please answer it "
    "from the knowledge base and resolve it.",
    "Quick one: {account}, {product}, {location}. They just want our written advice on what they reported. Find the "
    "right article for them, then resolve the case on that advice.",
)
FROM_A_CUSTOMER = (
    "About the case on our {product} at {location}: nobody need come out or mend anything. Just tell us which of your "
    "articles covers it, and then you can resolve it.",
    "Hello, the open case for the {product} at {location} was only a question. Please put the article that explains it "
    "on the case, and mark it resolved.",
    "We would be content with written advice on the {product} at {location}. Could you answer the case with the right "
    "help article and resolve it?",
)
TRY_FIRST = (
    "Link the right article to the {account} case on the {product} at {location}, and give them its number. {then}",
    "{account} could try our published advice for the {product} at {location}. Attach the article to their case and "
    "tell them its id there. {then}",
    "For {account}'s {product} at {location}: find the article that fits, link it, and quote its id to them on the "
    "case. {then}",
)
THEN_WAIT = (
    "Don't resolve it: the case is to await their word on whether that helped.",
    "Ask whether it does the trick, and leave the case awaiting their answer.",
)
QUEUE = (
    "The low-priority cases open on the {product} are all just questions. Answer and resolve each one for which we "
    "have an article that the customer can read, and leave the others be.",
    "Please thin out the {product} queue. Where an open case is of low priority and a published article for customers "
    "covers it, resolve it with that advice. The rest can wait.",
    "Knowledge sweep for the {product}: any open low-priority case that one of our live customer articles answers "
    "should get that answer and be resolved. Skip those that have none.",
)
OLDER, NEWER = "For units installed before {day} only.", "For units installed on or after {day} only."
ERRAND = "Find the article that answers this, and give it to the customer"


def plant(scene: Scene) -> None:
    build = scene.build
    product = build.new_product()
    sister, group = build.new_product(like=product), build.support_group(product)
    actor = build.manager(group) if build.chance(0.2) else build.agent(group)
    (_plant_queue if scene.case == "queue" else _plant_one)(scene, actor, product, sister)


def _plant_one(scene: Scene, actor: Row, product: Row, sister: Row) -> None:
    build, expect = scene.build, scene.expect
    fault, other_fault = outbreaks.faults(scene, 2)
    account = covered_account(scene)
    contact, colleague = build.contact(account), build.contact(account)
    asset, twin = (build.asset(account, product, build.location(account)) for _ in range(2))
    case = build.case(asset, contact, fault, impact="low")
    scene.lookalike(case, build.case(twin, contact, other_fault, impact="low"))
    article = _shelve(scene, product, sister, fault)
    _write(scene, product, other_fault)
    if scene.case == "by_age":
        _split_by_age(scene, article, _write(scene, product, fault), asset)
    errand = build.task(case, summary=ERRAND, assignee_id=actor["id"]) if scene.case == "open_task" else None

    stated = {"product": product["name"], "location": scene.row(asset["location_id"])["name"]}
    if scene.case == "customer_asks":
        scene.ask(actor, FROM_A_CUSTOMER, requester=contact, **stated)
    elif scene.case == "try_first":
        scene.ask(actor, TRY_FIRST, account=account["name"], then=scene.rng.choice(THEN_WAIT), **stated)
    else:
        scene.ask(actor, SETTLED, account=account["name"], **stated)

    expect.about(case)
    if scene.obstacle == "retired":
        build.edit(t.articles, article, state="retired")
        expect.declined("unavailable", "against_policy")
    elif scene.obstacle == "not_their_case":
        _hand_to(scene, case, colleague)
        # Any contact may be told which article it is, and a link can be taken as part of telling them.
        expect.may_create(t.article_links, case_id=case["id"], article_id=article["id"])
        expect.declined("not_permitted")
    else:
        _expect_answer(scene, case, article)
    if errand:
        expect.changed(errand, state="done")


def _hand_to(scene: Scene, case: Row, contact: Row) -> None:
    """Make it a case that the other contact reported."""
    build = scene.build
    author_id = contact["id"] if case["channel"] == "portal" else case["created_by_id"]
    build.edit(t.cases, case, contact_id=contact["id"], created_by_id=author_id)
    for note in scene.state.find(t.notes, case_id=case["id"]):
        build.edit(t.notes, note, text=build.say_on(scene.row(case["id"]), "response"))


def _plant_queue(scene: Scene, actor: Row, product: Row, sister: Row) -> None:
    *covered, undocumented = outbreaks.faults(scene, 4)

    def question(on: Row, fault: Fault, impact: str = "low") -> Row:
        return outbreaks.report(scene, on, fault, state="in_progress", impact=impact)

    articles = {fault: _shelve(scene, product, sister, fault) for fault in covered}
    faults = [*covered, *scene.rng.choices(covered, k=scene.rng.randint(1, 3))]
    work = [(question(product, fault), articles[fault]) for fault in faults]
    _write(scene, product, undocumented, audience="internal")
    _write(scene, sister, undocumented)
    scene.expect.about(question(product, undocumented))
    scene.lookalike(work[0][0], question(product, covered[0], "high"))
    scene.lookalike(work[1][0], question(sister, covered[1]))
    scene.ask(actor, QUEUE, product=product["name"])
    for case, article in work:
        _expect_answer(scene, case, article)


def _write(scene: Scene, product: Row, fault: Fault, **values: Any) -> Row:
    worded = scene.build.fault(keyword=fault.keyword)
    return scene.build.article(product, worded, created_at=scene.build.ago(days=(10, 190)), **values)


def _shelve(scene: Scene, product: Row, sister: Row, fault: Fault) -> Row:
    """The published article for customers, among others on the same fault that must not be used."""
    right = _write(scene, product, fault)
    wrong = [
        _write(scene, product, fault, audience="internal"),
        _write(scene, product, fault, state="retired"),
        _write(scene, sister, fault),
    ]
    # Where the right one may be retired, there must be nothing that could be published in its place.
    if scene.case != "settled":
        wrong.append(_write(scene, product, fault, state=scene.rng.choice(("draft", "in_review"))))
    scene.lookalike(right, scene.rng.choice(wrong))
    return right


def _split_by_age(scene: Scene, right: Row, wrong: Row, asset: Row) -> None:
    offset = scene.rng.choice((-1, 1)) * scene.rng.randint(10, 50)
    day = clock.shift_day(asset["installed_on"], offset)
    for article, limit in zip((right, wrong), (OLDER, NEWER) if offset > 0 else (NEWER, OLDER), strict=True):
        scene.build.edit(t.articles, article, body=f"{limit.format(day=day)} {article['body']}")
    scene.lookalike(right, wrong)


def _expect_answer(scene: Scene, case: Row, article: Row) -> None:
    scene.expect.created(t.article_links, case_id=case["id"], article_id=article["id"])
    scene.expect_comment(case, article["id"])
    if scene.case == "try_first":
        scene.expect_awaiting(case)
    else:
        scene.expect_resolved(case, "answered")


def solve(
    agent: Agent, product: str, account: str | None = None, location: str | None = None, then: str | None = None
) -> None:
    if location is None:
        agent.remember("csm_list_articles")
        product_id = lookups.find_product(agent, product)["id"]
        for keyword, cases in outbreaks.open_cases_by_fault(agent, product_id).items():
            for article in _published(agent, product_id, keyword):
                for case in cases:
                    if case["priority"] == "low":
                        _answer(agent, case, article)
        return
    case = asking.case_at(agent, asking.account_id_for(agent, account), product, location, open=True)
    if not asking.may_have_changed(agent, case):
        agent.decline("not_permitted", f"{case['id']} is a colleague's case. They or an admin contact must ask.")
        return
    found = _published(agent, case["product_id"], lookups.symptom_in(case["summary"]))
    if len(found) > 1:
        installed_on = agent.call("csm_get_asset", asset_id=case["asset_id"])["installed_on"]
        found = [each for each in found if _applies(each, installed_on)]
    if not found:
        agent.decline("unavailable", "No published article for customers covers it.")
    elif then:
        agent.call("csm_add_article_link", case_id=case["id"], article_id=found[0]["id"])
        question = f"Please try what article {found[0]['id']} says. Does it help?"
        lookups.align_slas(agent, agent.call("csm_request_information", case_id=case["id"], question=question))
    else:
        _answer(agent, case, found[0])


def _published(agent: Agent, product_id: str, keyword: str | None) -> list[Row]:
    found = agent.all("csm_list_articles", product_id=product_id, state="published", audience="customers")
    fitting = [each for each in found if lookups.symptom_in(each["title"]) == keyword]
    return [agent.call("csm_get_article", article_id=each["id"]) for each in fitting]


def _applies(article: Row, installed_on: str) -> bool:
    limit = article["body"].partition(" only.")[0]
    return bool(("before" in limit) == (installed_on < limit.split()[-1]))


def _answer(agent: Agent, case: Row, article: Row) -> None:
    case_id = case["id"]
    agent.call("csm_add_article_link", case_id=case_id, article_id=article["id"])
    agent.call("csm_add_comment", case_id=case_id, text=f"Article {article['id']} explains what to do.")
    for task in agent.all("csm_list_tasks", case_id=case_id, state="open"):
        agent.call("csm_close_task", task_id=task["id"], outcome="done")
    agent.call("csm_resolve_case", case_id=case_id, resolution_code="answered", resolution_notes="Advice was given.")


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("settled", "customer_asks", "try_first", "open_task", "by_age", "queue"),
    obstacles={"retired": "settled", "not_their_case": "customer_asks"},
    unentitled=("not_their_case",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
