"""Checks that several handbooks use, each under its own sentence: `chapter.rule(table, sentence)(check)`."""

from typing import Any

from workfloor.policies.rules import Case
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import is_at_work, is_member
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.schema import table_of


def assign_to_someone_at_work(case: Case[Any], change: Change) -> str | None:
    work = change.row
    if not (work["assignee_id"] and change.changed("assignee_id", "group_id")):
        return None
    if not is_member(case.state, work["assignee_id"], work["group_id"]):
        return f"{work['assignee_id']} is not in {work['group_id']}."
    if not is_at_work(case.state, case.state.get(users, work["assignee_id"])):
        return f"{work['assignee_id']} has left or is away."
    return None


def no_contractors_in_restricted_groups(case: Case[Any], change: Change) -> str | None:
    member = change.row
    restricted = change.created and case.state.get(groups, member["group_id"])["restricted"]
    if restricted and case.state.get(users, member["user_id"])["employment"] == "contractor":
        return f"{member['user_id']} is a contractor."
    return None


def link_published_articles(case: Case[Any], change: Change) -> str | None:
    article_id = change.row["article_id"]
    if change.created and (state := case.state.get(table_of(article_id), article_id)["state"]) != "published":
        return f"{article_id} is {state}."
    return None


def second_pair_of_eyes(case: Case[Any], change: Change) -> str | None:
    if change.became("state", "published") and change.row["created_by_id"] == case.actor:
        return f"You wrote {change.id}."
    return None


def retire_the_replaced_article(case: Case[Any], change: Change) -> str | None:
    """A follow-up."""
    old_id = change.row["replaces_id"]
    if (
        change.became("state", "published")
        and old_id
        and case.state.get(table_of(old_id), old_id)["state"] != "retired"
    ):
        return f"{old_id} was not retired."
    return None
