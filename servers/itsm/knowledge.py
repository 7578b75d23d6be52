"""Knowledge articles, their links to tickets, and readers' feedback."""

from typing import Annotated

from workfloor.policies.itsm.roles import BROWSE, PUBLISH, READ_IT, SELF_SERVICE, WORK_TICKETS, WRITE_ARTICLES
from workfloor.servers.arguments import Edits
from workfloor.servers.company.articles import check_article_edit, offer_article_steps
from workfloor.servers.itsm.base import NEWEST_FIRST, server
from workfloor.servers.records import Records
from workfloor.shared_state.itsm import tables as t

Article = Annotated[str, Edits(t.articles)]

_ARTICLE = ("title", "body", "knowledge_base_id", "service_id", "replaces_id")


Records(server, t.knowledge_bases, "knowledge_base", "knowledge_bases", BROWSE).offer_list(
    "List the knowledge bases, and the audience of each."
)
(
    Records(
        server,
        t.articles,
        "article",
        "articles",
        BROWSE,
        filters=("state", "knowledge_base_id", "service_id", "replaces_id", "created_by_id"),
        brief=("id", "title", "state", "knowledge_base_id", "service_id", "replaces_id", "created_by_id", "updated_at"),
        order=NEWEST_FIRST,
    )
    .offer_list("Find knowledge articles, newest first. Their bodies are not included.")
    .offer_get()
    .offer_create(WRITE_ARTICLES, "Write an article, as a draft.", *_ARTICLE)
    .offer_update(WRITE_ARTICLES, "Edit an article that has not been published.", *_ARTICLE, then=check_article_edit)
)
(
    Records(server, t.article_links, "article_link", "article_links", READ_IT, filters=("ticket_id", "article_id"))
    .offer_list("List which articles are linked to which incidents and problems.")
    .offer_create(WORK_TICKETS, "Link an article to an incident or a problem.", "ticket_id", "article_id", verb="add")
    .offer_remove(WORK_TICKETS, "Unlink an article from an incident or a problem.")
)
(
    Records(
        server,
        t.article_feedback,
        "article_feedback",
        "article_feedback",
        BROWSE,
        filters=("article_id", "helpful", "addressed"),
        order=NEWEST_FIRST,
        key="feedback_id",
    )
    .offer_list("List what readers have said of articles, newest first.")
    .offer_create(SELF_SERVICE, "Say whether an article helped.", "article_id", "helpful", "comment", verb="add")
    .offer_update(WRITE_ARTICLES, "Mark a reader's feedback as dealt with, or not.", "addressed")
)
submit_article, publish_article, retire_article = offer_article_steps(server, t.articles, WRITE_ARTICLES, PUBLISH)
