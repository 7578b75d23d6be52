"""Knowledge articles, and their links to cases."""

from workfloor.policies.csm.roles import BROWSE, PUBLISH, READ_ALL, WORK_CASES, WRITE_ARTICLES
from workfloor.servers.company.articles import check_article_edit, offer_article_steps
from workfloor.servers.csm.base import server
from workfloor.servers.records import NEWEST_FIRST, Records
from workfloor.shared_state.csm import tables as t

_ARTICLE = ("title", "body", "audience", "product_id", "replaces_id")

(
    Records(
        server,
        t.articles,
        "article",
        "articles",
        BROWSE,
        filters=("state", "audience", "product_id", "replaces_id", "created_by_id"),
        brief=("id", "title", "state", "audience", "product_id", "replaces_id", "created_by_id", "updated_at"),
        order=NEWEST_FIRST,
    )
    .offer_list("Find knowledge articles, newest first. Their bodies are not included.")
    .offer_get()
    .offer_create(WRITE_ARTICLES, "Write an article, as a draft.", *_ARTICLE)
    .offer_update(WRITE_ARTICLES, "Edit an article that has not been published.", *_ARTICLE, then=check_article_edit)
)
(
    Records(server, t.article_links, "article_link", "article_links", READ_ALL, filters=("case_id", "article_id"))
    .offer_list("List which articles are linked to which cases.")
    .offer_create(
        WORK_CASES,
        "Link an article to a case. The customer does not see the link.",
        "case_id",
        "article_id",
        verb="add",
    )
    .offer_remove(WORK_CASES, "Unlink an article from a case.")
)
submit_article, publish_article, retire_article = offer_article_steps(server, t.articles, WRITE_ARTICLES, PUBLISH)
