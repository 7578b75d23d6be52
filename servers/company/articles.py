"""The life of a knowledge article: draft, in review, published, retired."""

from collections.abc import Callable
from typing import Annotated

from workfloor.policies.roles import Permission
from workfloor.servers.arguments import Edits
from workfloor.servers.records import advance, require_state
from workfloor.servers.tool import Context, Server
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row, Table

Step = Callable[[Context, str], Row]

_UNPUBLISHED = ("draft", "in_review")


def check_article_edit(context: Context, before: Row, after: Row) -> None:
    """Raises Invalid if an article that has been published was edited, or was made to replace itself."""
    require_state(before, "be edited; draft a replacement for a published article", *_UNPUBLISHED)
    if after["replaces_id"] == after["id"]:
        raise Invalid("An article cannot replace itself.")


def offer_article_steps(
    server: Server, articles: Table, write: Permission, publish: Permission
) -> tuple[Step, Step, Step]:
    """Offer to submit, publish and retire an article."""

    @server.changes(write)
    def submit_article(context: Context, article_id: Annotated[str, Edits(articles)]) -> Row:
        """Send a draft for review."""
        return advance(context, articles, article_id, "be submitted", ("draft",), state="in_review")

    @server.changes(publish)
    def publish_article(context: Context, article_id: Annotated[str, Edits(articles)]) -> Row:
        """Publish an article that is in review. One that it replaces is not touched."""
        published = {"published_by_id": context.actor, "published_at": context.state.now}
        return advance(context, articles, article_id, "be published", ("in_review",), state="published", **published)

    @server.changes(publish)
    def retire_article(context: Context, article_id: Annotated[str, Edits(articles)]) -> Row:
        """Withdraw an article for good. Its links stay."""
        return advance(context, articles, article_id, "be retired", (*_UNPUBLISHED, "published"), state="retired")

    return submit_article, publish_article, retire_article
