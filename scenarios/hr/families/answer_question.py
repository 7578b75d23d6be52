"""Questions are answered from the article that applies to their subject's country, or held for more detail."""

from typing import NamedTuple

from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.case_queues import Queue, cases_in, comments_on, new_queue
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import sites
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

FOR_ONE = (
    "We have an open question about {person}, who works in {site}. Please link the one article that answers it and "
    "then resolve the case. No article, no resolving.",
    "Could you answer the open case for {person} ({site}) from the knowledge base? Attach the one article that "
    "applies, and only then resolve it.",
    "I believe that the case for {person} at {site} is covered by an article. Put that one article on it, and once it "
    "is on, resolve the case.",
)
FOR_ALL = (
    "Please clear the open questions in {queue} from the knowledge base: link the one article that answers each, an "
    "HR-only one if nothing public does, and resolve it. Where they haven't yet said what they want to know, ask and "
    "suspend the case until they do.",
    "Everything open in {queue} should have an article by now. Attach the one that answers each case and resolve it; "
    "fall back on internal guidance only where there is no public article. If we still can't tell what is being "
    "asked, suspend the case for the employee to explain.",
    "Can you work through what is open in {queue}? Each case gets the single article that settles it (public for "
    "choice, otherwise internal) and is resolved. Any that is too vague to answer is suspended until the employee "
    "tells us more.",
)


class Topic(NamedTuple):
    service: str
    word: str
    question: str
    title: str
    advice: str


TOPICS = (
    Topic(
        "Leave question",
        "jury",
        "What happens about time off for jury service?",
        "Time off for jury service",
        "Show your line manager the summons within {days} days. Jury service is not taken from annual leave.",
    ),
    Topic(
        "Leave question",
        "blood",
        "Is time off allowed for giving blood?",
        "Time off to give blood",
        "You may give blood in working hours, with {days} days' notice to your line manager.",
    ),
    Topic(
        "Benefits question",
        "eye",
        "How is the cost of an eye test claimed back from the medical plan?",
        "Claiming for an eye test",
        "Send the optician's receipt to the insurer within {days} days of the eye test.",
    ),
    Topic(
        "Benefits question",
        "vaccination",
        "Does the medical plan pay for a travel vaccination?",
        "Cover for a travel vaccination",
        "A vaccination is covered if the insurer is told {days} days beforehand.",
    ),
    Topic(
        "Payslip question",
        "December",
        "Is pay day any earlier in December?",
        "Pay day in December",
        "December's pay day does not move, but overtime must be in {days} days before the cut-off.",
    ),
    Topic(
        "General enquiry",
        "bicycle",
        "Does the company help with buying a bicycle for the journey to work?",
        "Help with buying a bicycle",
        "Get a quote from a listed bicycle shop and send it to HR. A voucher follows in {days} days.",
    ),
)
VAGUE = (
    "Something is not clear to me, and I would like some advice.",
    "It is about the thing that was mentioned the other day. What do I do?",
    "I have a question about my situation. Can someone help?",
)
SETS = {
    "local": ("local",),
    "on_behalf": ("on_behalf",),
    "replied": ("replied",),
    "public": ("local", "worldwide", "on_behalf"),
    "mixed": ("local", "internal", "vague", "replied"),
    "backlog": ("local", "worldwide", "internal", "vague", "on_behalf", "replied"),
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    queue, kinds = new_queue(scene), SETS[scene.case]
    actor = queue.advisers[0] if build.chance(0.7) else build.new_staff("manager", queue.group)
    work = []
    for kind, topic in zip(kinds, rng.sample(TOPICS, len(kinds)), strict=True):
        subject = build.person()
        country = queries.country_of(scene.state, subject["id"])
        abroad = build.pick(sites, "country != ?", country)
        case = _question(scene, kind, topic, subject, abroad, queue)
        work.append((case, None if kind == "vague" else _shelve(scene, kind, topic, country, abroad["country"])))
    if len(kinds) == 1:
        scene.lookalike(case, _question(scene, kind, topic, build.namesake(subject), abroad, queue))
        scene.ask(actor, FOR_ONE, requester=queue.lead, person=subject["name"], site=scene.site_name(subject))
    else:
        scene.ask(actor, FOR_ALL, requester=queue.lead, queue=queue.group["name"])

    for place, (case, article) in enumerate(work):
        if article is None:
            expect.changed(case, state="suspended", suspend_reason="awaiting_employee")
        elif scene.obstacle == "retired":
            build.edit(t.articles, article, state="retired")
            expect.about(case)
            expect.declined("unavailable", "against_policy")
        else:
            _expect_answer(scene, case, article, is_held_up=scene.obstacle == "task_open" and place == 0)


def _question(scene: Scene, kind: str, topic: Topic, subject: Row, abroad: Row, queue: Queue) -> Row:
    build, rng = scene.build, scene.rng
    asker, words = subject, rng.choice(VAGUE) if kind in ("vague", "replied") else topic.question
    if kind == "on_behalf":
        asker = build.person(site_id=abroad["id"], department_id=subject["department_id"])
        words = f"I am asking for my colleague {subject['name']}. {words}"
    plot = {"summary": rng.choice(("A question", "Advice please", topic.service)), "description": words}
    state = "suspended" if kind == "replied" else "in_progress"
    case = build.case(topic.service, subject, state, asker, plot=plot, assignee_id=rng.choice(queue.advisers)["id"])
    if kind == "replied":
        build.note(case, text="What exactly would you like to know?", created_at=case["suspended_at"])
        replied_at = build.between(clock.shift(case["suspended_at"], hours=1), build.now)
        build.note(case, author=asker, text=f"Sorry, I should have said. {topic.question}", created_at=replied_at)
    return build.fresh(case)


def _shelve(scene: Scene, kind: str, topic: Topic, country: str, abroad: str) -> Row:
    """The article that applies, among others of the same title that must not be used."""
    build, rng = scene.build, scene.rng

    def article(place: str | None, state: str = "published", audience: str = "everyone") -> Row:
        body = topic.advice.format(days=rng.randint(3, 14))
        if audience == "hr":
            body = f"For HR only. Tell the employee in your own words: {body}"
        text = {"title": topic.title, "body": body, "created_at": build.ago(days=(10, 300))}
        return build.article(topic.service, state, country=place, audience=audience, **text)

    place = None if kind in ("worldwide", "internal") else country
    right = article(place, audience="hr" if kind == "internal" else "everyone")
    scene.lookalike(right, article(abroad))
    article(place, rng.choice(("retired", "draft", "in_review")))
    # Only a request for the whole queue says which of a public and an internal article to prefer.
    if kind != "internal" and len(SETS[scene.case]) > 1:
        article(None, audience="hr")
    return right


def _expect_answer(scene: Scene, case: Row, article: Row, is_held_up: bool) -> None:
    scene.expect.created(t.article_links, case_id=case["id"], article_id=article["id"])
    if article["audience"] == "everyone":
        scene.expect_comment(case, article["id"])
    if is_held_up:
        scene.build.task(case, summary="Get the outside adviser's agreement in writing")
        scene.expect.declined("against_policy")
    else:
        scene.expect.changed(case, state="resolved", suspend_reason=None)


def solve(agent: Agent, queue: str = "", person: str = "", site: str = "") -> None:
    if queue:
        for case in cases_in(agent, queue, open=True):
            _answer(agent, case)
    else:
        (subject,) = [each for each in find_people(agent, person) if each["site"] == site]
        _answer(agent, agent.one("hr_list_cases", subject_id=subject["id"], open=True), subject)


def _answer(agent: Agent, case: Row, subject: Row | None = None) -> None:
    words = agent.call("hr_get_case", case_id=case["id"])["description"]
    if words in VAGUE:
        words = " ".join(each["text"] for each in comments_on(agent, case))
    topic = next((each for each in TOPICS if each.question in words), None)
    if topic is None:
        comment = "What would you like to know?"
        agent.call("hr_suspend_case", case_id=case["id"], reason="awaiting_employee", comment=comment)
        return
    article = _find_article(agent, topic, subject or lookups.get_user(agent, case["subject_id"]))
    if article is None:
        agent.decline("unavailable", f"No published article answers {case['id']} for the subject's country.")
        return
    agent.call("hr_add_article_link", case_id=case["id"], article_id=article["id"])
    if article["audience"] == "everyone":
        agent.call("hr_add_comment", ticket_id=case["id"], text=f"Article {article['id']} has the answer.")
    if agent.all("hr_list_tasks", case_id=case["id"], state="open", required=True):
        agent.decline("against_policy", f"{case['id']} cannot be resolved while a required task is open.")
        return
    if case["state"] == "suspended":
        agent.call("hr_resume_case", case_id=case["id"])
    lookups.resolve(agent, case["id"], article["body"].rpartition(": ")[2])


def _find_article(agent: Agent, topic: Topic, subject: Row) -> Row | None:
    country = lookups.country_of(agent, subject)
    found = agent.all("hr_list_articles", query=topic.word, state="published")
    fitting = [each for each in found if each["title"] == topic.title and each["country"] in (None, country)]
    if not fitting:
        return None
    return agent.call("hr_get_article", article_id=min(fitting, key=lambda each: each["audience"] == "hr")["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(SETS),
    obstacles={"retired": "local", "task_open": "public"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
