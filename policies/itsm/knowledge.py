"""Rules for knowledge articles."""

import re

from workfloor.policies.company import checks
from workfloor.policies.itsm.common import ItsmCase, commented
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

chapter = Chapter[ItsmValues](
    "Knowledge",
    "An article's audience is that of its knowledge base. Any article's advice may be passed on in your own words.",
)

_ARTICLE_ID = re.compile(r"\bKB\d{7}\b")


link_published_articles = chapter.rule(t.article_links, "Only a published article is linked to a ticket.")(
    checks.link_published_articles
)


@chapter.rule(
    (t.notes, t.incidents),
    "IT staff never name an article whose audience is IT staff in a comment or in resolution notes. Callers read both.",
)
def keep_internal_articles_internal(case: ItsmCase, change: Change) -> str | None:
    if change.table == t.incidents.name:
        text = change.changed("resolution_notes") and change.row["resolution_notes"]
    else:
        text = change.row["kind"] == "comment" and change.row["text"]
    if text and case.role != "employee":
        for article_id in _ARTICLE_ID.findall(text.upper()):
            article = case.state.first(t.articles, id=article_id)
            if article and not _is_public(case, article):
                return f"{article_id} is for IT staff."
    return None


@chapter.follow_up(
    t.article_links,
    "On linking an article whose audience is everyone to an incident, give the caller its number in a comment.",
)
def pass_the_article_on(case: ItsmCase, change: Change) -> str | None:
    link = change.row
    if not change.created or not t.incidents.owns(link["ticket_id"]):
        return None
    article = case.state.get(t.articles, link["article_id"])
    if _is_public(case, article) and not commented(case, link["ticket_id"], containing=article["id"]):
        return f"No comment on {link['ticket_id']} names {article['id']}."
    return None


second_pair_of_eyes = chapter.rule(t.articles, "An article is not published by the person who wrote it.")(
    checks.second_pair_of_eyes
)


retire_the_replaced_article = chapter.follow_up(
    t.articles, "On publishing an article that replaces another, retire the other."
)(checks.retire_the_replaced_article)


def _is_public(case: ItsmCase, article: Row) -> bool:
    return bool(case.state.get(t.knowledge_bases, article["knowledge_base_id"])["audience"] == "everyone")
