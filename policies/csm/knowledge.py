"""Rules for knowledge articles."""

import re

from workfloor.policies.company import checks
from workfloor.policies.csm.common import Hearing
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import comments

chapter = Chapter[CsmValues]("Knowledge")

_ARTICLE_ID = re.compile(r"\bKA\d{7}\b")


@chapter.rule(t.article_links, "Only a published article on its product is linked to a case.")
def link_fitting_articles(hearing: Hearing, change: Change) -> str | None:
    article = hearing.state.get(t.articles, change.row["article_id"])
    if change.created and article["product_id"] != hearing.state.get(t.cases, change.row["case_id"])["product_id"]:
        return f"{article['id']} is on another product."
    return checks.link_published_articles(hearing, change)


@chapter.rule(
    t.cases,
    "A technical case is resolved as answered only after a published article for customers has been linked to it and "
    "its id given in a comment.",
)
def answer_from_an_article(hearing: Hearing, change: Change) -> str | None:
    if not (change.became("resolution_code", "answered") and change.row["category"] == "technical"):
        return None
    state = hearing.state
    said = " ".join(comment["text"].upper() for comment in comments(state, change.id))
    for link in state.find(t.article_links, case_id=change.id):
        article = state.get(t.articles, link["article_id"])
        if (article["state"], article["audience"]) == ("published", "customers") and article["id"] in said:
            return None
    return f"{change.id} has no such article linked and named."


@chapter.rule(
    (t.notes, t.notifications, t.cases),
    "Staff never give an internal article's id in a comment, resolution notes or a notification to a contact.",
)
def keep_internal_articles_internal(hearing: Hearing, change: Change) -> str | None:
    if hearing.role == "customer":
        return None
    for article_id in _ARTICLE_ID.findall(_read_by_customers(change).upper()):
        article = hearing.state.first(t.articles, id=article_id)
        if article and article["audience"] == "internal":
            return f"{article_id} is internal."
    return None


second_pair_of_eyes = chapter.rule(t.articles, "An article is not published by the person who wrote it.")(
    checks.second_pair_of_eyes
)

retire_the_replaced_article = chapter.follow_up(
    t.articles, "On publishing an article that replaces another, retire the other."
)(checks.retire_the_replaced_article)


def _read_by_customers(change: Change) -> str:
    row = change.row
    if change.table == t.notes.name:
        return str(row["text"]) if row["kind"] == "comment" else ""
    if change.table == t.notifications.name:
        return f"{row['subject']} {row['body']}" if t.contacts.owns(row["recipient_id"]) else ""
    return (row["resolution_notes"] or "") if change.changed("resolution_notes") else ""
