"""A country's guide is rewritten, put live or withdrawn, and the open cases that pointed to it are pointed on."""

from typing import Any

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.company.tables import sites
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row

REWRITE = (
    'The "{title}" article for {country} is out of date. Please get a replacement ready for review, alike in all but '
    'its text, which should be: "{text}" If someone has begun one, use that. The live one stays up for now.',
    'New wording for {country}\'s "{title}": "{text}" Could you have that in review as the version that supersedes '
    "it, with the same title, readers, service and country? Don't start a second revision if there is one.",
)
GO_LIVE = (
    'The revised "{title}" for {country} has been agreed. Please make it live. Only once it is, withdraw the version '
    "that it supersedes, and swap the old one for it on the cases that are still open.",
    "Can you publish the new version of {country}'s \"{title}\"? When that's done, and not before, the old one should "
    "go, and any open case linked to it should be linked to the new one instead.",
)
LOCALISE = (
    '{country} now has its own version of "{title}", waiting to go out. Please publish it. The general one stays, but '
    "on the open cases of people in that country it should give way to theirs.",
    'Please publish "{title}" for {country}. Then, wherever an open case about someone there links to the all-country '
    "article of that name, replace the link with the local one. Other countries carry on as they are.",
)
WITHDRAW = (
    'The local rules behind "{title}" for {country} have been scrapped. Take that article down, and on the open cases '
    "that use it, link the all-country version in its place.",
    '{country} no longer needs its own "{title}". Please retire it; the open cases linked to it should point to the '
    "general article of that name instead.",
)
TOPICS = {
    "Overtime on your payslip": (
        "Payslip question",
        "Overtime is paid a month in arrears, from the signed timesheet.",
        "Overtime that is approved before the cut-off is paid in the same month",
    ),
    "Claiming for dental treatment": (
        "Benefits question",
        "Post the receipt to the insurer within three months of treatment.",
        "Send a photograph of the receipt through the insurer's app within six months",
    ),
    "Swapping a public holiday": (
        "Leave question",
        "A public holiday cannot be exchanged for another day.",
        "You may work a public holiday and take another day in the same month",
    ),
    "Booking an outside course": (
        "Training question",
        "Ask HR Talent to book the place, at least six weeks ahead.",
        "Book the place yourself once your line manager has agreed the dates",
    ),
}
SAME = ("title", "audience", "service_id", "country")


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    title, site = rng.choice(list(TOPICS)), build.site()
    service, old_text, new_text = TOPICS[title]
    abroad = build.pick(sites, "country != ?", site["country"])
    is_drafting = scene.case in ("draft", "amend_draft")
    actor = build.staff("agent" if is_drafting else rng.choice(("manager", "manager", "admin")))
    requester = build.staff("manager")
    audience = "hr" if scene.case == "for_hr" or (is_drafting and build.chance(0.4)) else "everyone"

    def article(country: str | None, state: str = "published", **values: Any) -> Row:
        body = old_text if state == "published" else f"{new_text}."
        drawn = {"title": title, "body": body, "audience": audience, "country": country}
        return build.article(service, state, **drawn | values)

    general, stated = article(None), {"title": title, "country": site["country"]}
    if scene.case == "localise":
        local = article(site["country"], "in_review")
        scene.lookalike(local, article(abroad["country"], "in_review"))
        _linked_case(scene, general, abroad)
        scene.ask(actor, LOCALISE, requester=requester, **stated)
        scene.expect.changed(local, state="published")
        _expect_relinked(scene, _linked_cases(scene, general, site), general, local)
        return
    old, foreign = article(site["country"]), article(abroad["country"])
    scene.lookalike(old, foreign)
    _linked_case(scene, foreign, abroad)
    cases, their_revision = _linked_cases(scene, old, site), {"replaces_id": foreign["id"]}
    if is_drafting:
        article(abroad["country"], "draft", body=old_text, **their_revision)
        begun = scene.case == "amend_draft" and article(site["country"], "draft", body=old_text, replaces_id=old["id"])
        scene.ask(actor, REWRITE, requester=requester, text=f"{new_text}.", **stated)
        draft = begun or scene.expect.created(t.articles, replaces_id=old["id"])
        scene.expect.changed(draft, state="in_review", body=Mentions(new_text), **{name: old[name] for name in SAME})
    elif scene.case == "withdraw":
        scene.ask(actor, WITHDRAW, requester=requester, **stated)
        scene.expect.changed(old, state="retired")
        _expect_relinked(scene, cases, old, general)
    else:
        state = "draft" if scene.case == "still_a_draft" else "in_review"
        new = article(site["country"], state, replaces_id=old["id"])
        scene.lookalike(new, article(abroad["country"], state, **their_revision))
        scene.ask(actor, GO_LIVE, requester=requester, **stated)
        _expect_live(scene, actor, cases, old, new)


def _linked_cases(scene: Scene, article: Row, site: Row) -> list[Row]:
    """The open cases that link to an article. A resolved one does too."""
    _linked_case(scene, article, site, "resolved")
    return [_linked_case(scene, article, site) for _ in range(scene.rng.randint(2, 4))]


def _linked_case(scene: Scene, article: Row, site: Row, state: str = "in_progress") -> Row:
    build = scene.build
    plot = {"summary": article["title"], "description": "How does this work where I am?", "resolution": "Explained."}
    service = scene.state.get(t.services, article["service_id"])
    case = build.case(service, build.person(site_id=site["id"]), state, plot=plot)
    build.add(t.article_links, case_id=case["id"], article_id=article["id"])
    if article["audience"] == "everyone":
        build.note(case, text=build.say("see_article", article=article["id"]))
    return case


def _expect_live(scene: Scene, actor: Row, cases: list[Row], old: Row, new: Row) -> None:
    if scene.obstacle == "own_writing":
        scene.build.edit(t.articles, new, created_by_id=actor["id"])
        scene.expect.about(*cases)
        scene.expect.declined("against_policy", "not_permitted")
        return
    scene.expect.changed(new, state="published")
    scene.expect.changed(old, state="retired")
    _expect_relinked(scene, cases, old, new)


def _expect_relinked(scene: Scene, cases: list[Row], old: Row, new: Row) -> None:
    for case in cases:
        scene.expect.absent(t.article_links, case_id=case["id"], article_id=old["id"])
        scene.expect.created(t.article_links, case_id=case["id"], article_id=new["id"])
        if new["audience"] == "everyone":
            scene.expect_comment(case, new["id"])


def solve(agent: Agent, title: str, country: str, text: str = "") -> None:
    versions = [each for each in agent.all("hr_list_articles", query=title) if each["title"] == title]
    live = {each["country"]: each for each in versions if each["state"] == "published"}
    waiting = [each for each in versions if each["country"] == country and each["state"] in ("draft", "in_review")]
    if text:
        _draft(agent, live[country], waiting, text)
    elif not waiting:
        agent.call("hr_retire_article", article_id=live[country]["id"])
        _relink(agent, live[country], live[None], country)
    elif waiting[0]["created_by_id"] == agent.me:
        agent.decline("against_policy", f"I wrote {waiting[0]['id']}, so someone else must publish it.")
    else:
        if waiting[0]["state"] == "draft":
            agent.call("hr_submit_article", article_id=waiting[0]["id"])
        agent.call("hr_publish_article", article_id=waiting[0]["id"])
        if country in live:
            agent.call("hr_retire_article", article_id=live[country]["id"])
        _relink(agent, live.get(country, live[None]), waiting[0], country)


def _draft(agent: Agent, old: Row, begun: list[Row], text: str) -> None:
    if begun:
        draft = agent.call("hr_update_article", article_id=begun[0]["id"], body=text)
    else:
        draft = agent.call("hr_create_article", body=text, replaces_id=old["id"], **{name: old[name] for name in SAME})
    agent.call("hr_submit_article", article_id=draft["id"])


def _relink(agent: Agent, old: Row, new: Row, country: str) -> None:
    for link in agent.all("hr_list_article_links", article_id=old["id"]):
        case = agent.call("hr_get_case", case_id=link["case_id"])
        if case["state"] not in OPEN_CASE:
            continue
        if not old["country"] and lookups.country_of(agent, lookups.get_user(agent, case["subject_id"])) != country:
            continue
        agent.call("hr_remove_article_link", case_id=case["id"], article_id=old["id"])
        agent.call("hr_add_article_link", case_id=case["id"], article_id=new["id"])
        if new["audience"] == "everyone":
            agent.call("hr_add_comment", ticket_id=case["id"], text=f"The guidance has changed. See {new['id']}.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("draft", "amend_draft", "go_live", "still_a_draft", "for_hr", "localise", "withdraw"),
    obstacles={"own_writing": "go_live"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
