"""Finding, logging and editing cases."""

from typing import Annotated

from workfloor.policies.csm.roles import BROWSE, SELF_SERVICE
from workfloor.servers.company.work import check_assignment, check_edit
from workfloor.servers.csm.base import is_customer, require_no_loop, server
from workfloor.servers.csm.slas import start_automatically
from workfloor.servers.records import NEWEST_FIRST, Records, one_of, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.queries import group_named
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE, INSTALLED, OPEN_CASE, SLA_KINDS
from workfloor.shared_state.errors import Forbidden, Invalid
from workfloor.shared_state.schema import Row


def _after_edit(context: Context, before: Row, after: Row) -> None:
    changed = {name: value for name, value in after.items() if value != before[name]}
    check_edit(context, before, after, OPEN_CASE)
    if "contact_id" in changed:
        _check_contact(context, after["contact_id"])
    if "parent_id" in changed:
        require_no_loop(context, after, "parent_id")
    _check_entitlement(after["category"], changed.get("entitlement_id"))
    derived: Row = {}
    if changed.keys() & {"category", "asset_id"}:
        derived["product_id"] = _product_of(context, after["category"], after["account_id"], after["asset_id"])
    # To refuse this instead would tell a customer that the case has an entitlement.
    if after["category"] != "technical":
        derived["entitlement_id"] = None
    if changed.get("assignee_id") and after["state"] == "new":
        derived["state"] = "in_progress"
    with context.state.automatically():
        context.state.update(t.cases, after["id"], **derived)


def _check_contact(context: Context, contact_id: str) -> None:
    names_another = is_customer(context) and contact_id != context.actor
    if names_another and not context.state.get(t.contacts, context.actor)["is_admin"]:
        raise Forbidden("Only an admin contact may name someone else as a case's contact. Give your own id.")
    require_active(context, t.contacts, contact_id)


def _check_entitlement(category: str, entitlement_id: str | None) -> None:
    if entitlement_id and category != "technical":
        raise Invalid(f"A {category} case has no entitlement. Leave entitlement_id out.")


def _product_of(context: Context, category: str, account_id: str, asset_id: str | None) -> str | None:
    """Raises Invalid unless the case is technical with an installed asset of its account, or is neither."""
    if category != "technical":
        if asset_id:
            raise Invalid(f"A {category} case has no asset. Leave asset_id out of a new case, or clear it on an edit.")
        return None
    if asset_id is None:
        raise Invalid("A technical case needs an asset. Give asset_id.")
    asset = context.state.get(t.assets, asset_id)
    require_state(asset, "have a case", *INSTALLED, column="status")
    if asset["account_id"] != account_id:
        raise Invalid(f"{asset_id} is not an asset of {account_id}. A case is for the account that has the asset.")
    return str(asset["product_id"])


(
    Records(
        server,
        t.cases,
        "case",
        "cases",
        BROWSE,
        filters=(
            *("account_id", "contact_id", "asset_id", "product_id", "entitlement_id", "state", "category", "priority"),
            *("group_id", "assignee_id", "parent_id", "major_state", "billable", "created_at", "resolved_at"),
        ),
        switches={"open": one_of("state", OPEN_CASE)},
        brief=(
            *("id", "summary", "state", "category", "priority", "account_id", "contact_id", "asset_id", "group_id"),
            *("assignee_id", "created_at", "resolved_at"),
        ),
        order=NEWEST_FIRST,
    )
    .offer_list("Find cases, newest first. An account's do not include its subsidiaries'. Descriptions are left out.")
    .offer_get("Its notes and its other parts have list tools of their own.")
    .offer_count("state", "category", "priority", "account_id", "product_id", "group_id", "assignee_id")
    .offer_update(
        SELF_SERVICE,
        "Edit, rate, cover, assign or link an open case. The product follows the asset. Assigning a new case to a "
        "person puts it in progress. A case that stops being technical loses its entitlement. Nothing else follows: "
        "its SLAs are not touched, a new asset keeps the entitlement and the group, and a new group keeps the "
        "assignee.",
        *("summary", "description", "category", "priority", "contact_id", "asset_id", "entitlement_id", "billable"),
        *("group_id", "assignee_id", "parent_id"),
        then=_after_edit,
    )
)


@server.adds(SELF_SERVICE)
def create_case(
    context: Context,
    summary: Annotated[str, t.cases["summary"]],
    description: Annotated[str, t.cases["description"]],
    category: Annotated[str, t.cases["category"]],
    account_id: Annotated[str, t.cases["account_id"]],
    contact_id: Annotated[str, t.cases["contact_id"]],
    asset_id: Annotated[str | None, t.cases["asset_id"]] = None,
    priority: Annotated[str, t.cases["priority"]] = "moderate",
    channel: Annotated[str, t.cases["channel"]] = "phone",
    entitlement_id: Annotated[str | None, t.cases["entitlement_id"]] = None,
    billable: Annotated[bool, t.cases["billable"]] = False,
    group_id: Annotated[str | None, t.cases["group_id"], f"{FRONT_LINE}, if left out."] = None,
    assignee_id: Annotated[str | None, t.cases["assignee_id"]] = None,
) -> Row:
    """Log a case. It is in progress if it has an assignee, and otherwise new. If it is given an entitlement, its
    response and resolution SLAs start by themselves. No entitlement is chosen or checked for you, the case is not
    routed, and nobody is told."""
    state = context.state
    require_active(context, t.accounts, account_id)
    _check_contact(context, contact_id)
    _check_entitlement(category, entitlement_id)
    check_assignment(context, group_id, assignee_id)
    case = state.insert(
        t.cases,
        summary=summary,
        description=description,
        state="in_progress" if assignee_id else "new",
        category=category,
        priority=priority,
        channel="portal" if is_customer(context) else channel,
        account_id=account_id,
        contact_id=contact_id,
        asset_id=asset_id,
        product_id=_product_of(context, category, account_id, asset_id),
        entitlement_id=entitlement_id,
        billable=billable,
        group_id=group_id or group_named(state, FRONT_LINE)["id"],
        assignee_id=assignee_id,
        created_by_id=context.actor,
    )
    start_automatically(state, case, *SLA_KINDS)
    return context.view.get(t.cases, case["id"])
