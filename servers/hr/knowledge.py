"""Knowledge articles, and their links to cases."""

from typing import Annotated

from workfloor.policies.hr.roles import BROWSE, GOVERN, READ_HR, WORK_CASES
from workfloor.servers.company.articles import check_article_edit, offer_article_steps
from workfloor.servers.hr.base import Case, check_country, open_case, server
from workfloor.servers.records import NEWEST_FIRST, Records
from workfloor.servers.tool import Context
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

_ARTICLE = ("title", "body", "audience", "service_id", "country", "replaces_id")

(
    Records(
        server,
        t.articles,
        "article",
        "articles",
        BROWSE,
        filters=("state", "service_id", "country", "audience"),
        brief=(
            "id",
            "title",
            "state",
            "audience",
            "service_id",
            "country",
            "replaces_id",
            "created_by_id",
            "updated_at",
        ),
        order=NEWEST_FIRST,
        validate=check_country,
    )
    .offer_list(
        "Find knowledge articles, newest first. Their bodies are not included. One with no country is for every "
        "country, and the country filter leaves it out."
    )
    .offer_get()
    .offer_create(WORK_CASES, "Write an article, as a draft.", *_ARTICLE)
    .offer_update(WORK_CASES, "Edit an article that has not been published.", *_ARTICLE, then=check_article_edit)
)
(
    Records(server, t.article_links, "article_link", "article_links", READ_HR, ("case_id", "article_id"))
    .offer_list("List which articles are linked to which cases.")
    .offer_remove(WORK_CASES, "Unlink an article from a case.")
)
submit_article, publish_article, retire_article = offer_article_steps(server, t.articles, WORK_CASES, GOVERN)


@server.adds(WORK_CASES)
def add_article_link(context: Context, case_id: Case, article_id: Annotated[str, t.article_links["article_id"]]) -> Row:
    """Link an article to an open case. Only HR staff see the link."""
    open_case(context, case_id, "have an article linked")
    link = context.state.insert(t.article_links, case_id=case_id, article_id=article_id)
    return context.view.get(t.article_links, link["id"])
