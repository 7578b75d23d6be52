"""Leave: its types, requests, balances and freezes."""

from typing import Annotated

from workfloor.policies.hr.roles import ADJUST_LEAVE, BROWSE, GOVERN, SELF_SERVICE
from workfloor.servers.arguments import Edits, Parameter, reads
from workfloor.servers.company.approvals import withdraw_automatically
from workfloor.servers.company.messages import comment_automatically
from workfloor.servers.hr.base import Reason, require_access, server
from workfloor.servers.hr.consequences import recount, recount_leave
from workfloor.servers.records import NEWEST_FIRST, Records, advance, check_period, one_of, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import holidays, users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import balance_for, booked_leave, working_days
from workfloor.shared_state.hr.vocabulary import BOOKED_LEAVE
from workfloor.shared_state.schema import Row

FirstDay = Annotated[str, t.leave_requests["starts_on"]]
LastDay = Annotated[str, t.leave_requests["ends_on"]]

_LONGEST_DAYS = 366
_HOLIDAYS = "t.site_id = (SELECT site_id FROM users WHERE id = :user_id) AND t.falls_on BETWEEN :starts_on AND :ends_on"


class _TeamRecords(Records):
    """Records of people, which can also be listed for a line manager's team."""

    def _filters(self) -> tuple[list[Parameter], dict[str, str]]:
        parameters, tests = super()._filters()
        manager = Parameter("manager_id", reads(users, "Only those of this person's direct reports."))
        reports = "t.user_id IN (SELECT id FROM users WHERE manager_id = :manager_id)"
        return [*parameters, manager], tests | {"manager_id": reports}


def _open_balance(context: Context, balance: Row) -> None:
    if not context.state.get(t.leave_types, balance["type_id"])["has_balance"]:
        raise Invalid(f"{balance['type_id']} is not drawn from a balance. Choose a type that has one.")
    recount(context.state, balance)


Records(server, t.leave_types, "leave_type", "leave_types", BROWSE).offer_list(
    "List the types of leave: whether each has a balance, needs approval, and who is eligible."
)
(
    _TeamRecords(
        server,
        t.leave_requests,
        "leave_request",
        "leave_requests",
        BROWSE,
        filters=("user_id", "type_id", "state", "starts_on", "ends_on"),
        switches={"booked": one_of("state", BOOKED_LEAVE)},
        order="+t.starts_on, +t.id",
        key="leave_id",
    )
    .offer_list("Find the leave requests that you can see, by their first day, earliest first.")
    .offer_get("Its approvals and notes have list tools of their own.")
)
(
    _TeamRecords(
        server,
        t.leave_balances,
        "leave_balance",
        "leave_balances",
        BROWSE,
        filters=("user_id", "type_id", "year"),
        active=("user_id",),
    )
    .offer_list(
        "List yearly leave balances. The available days are those entitled and adjusted, less approved and pending."
    )
    .offer_create(
        ADJUST_LEAVE,
        "Give a person their one balance of a type for a year. Nothing is carried over.",
        *("user_id", "type_id", "year", "entitled_days"),
        then=_open_balance,
    )
)
Records(
    server,
    t.leave_adjustments,
    "leave_adjustment",
    "leave_adjustments",
    BROWSE,
    filters=("balance_id", "reason"),
    order=NEWEST_FIRST,
).offer_list("List the days that have been added to or taken from balances, newest first.")
(
    Records(
        server, t.leave_freezes, "leave_freeze", "leave_freezes", BROWSE, ("department_id",), order="t.starts_on, t.id"
    )
    .offer_list("List the periods in which a department's leave is frozen, earliest first.")
    .offer_create(
        GOVERN,
        "Freeze a department's leave for a period. Leave that is booked already is not touched.",
        *("name", "department_id", "starts_on", "ends_on"),
    )
)


@server.reads(BROWSE)
def count_working_days(
    context: Context, user_id: Annotated[str, reads(users)], starts_on: FirstDay, ends_on: LastDay
) -> Row:
    """Count the days of leave that a period would cost a person: all but weekends, their rest day and their site's
    holidays. The holidays in the period are listed."""
    period = {"user_id": user_id, "starts_on": starts_on, "ends_on": ends_on}
    require_access(context, t.profiles, user_id)
    check_period(period)
    if ends_on >= clock.shift_day(starts_on, _LONGEST_DAYS):
        raise Invalid(f"The period can be {_LONGEST_DAYS} days at most. Count it in parts.")
    closed = context.view.page(
        holidays, [_HOLIDAYS], period, columns=("falls_on", "name"), order="t.falls_on", limit=50
    )
    return {"days": len(working_days(context.state, user_id, starts_on, ends_on)), "holidays": closed["items"]}


@server.adds(SELF_SERVICE)
def request_leave(
    context: Context,
    user_id: Annotated[str, t.leave_requests["user_id"]],
    type_id: Annotated[str, t.leave_requests["type_id"]],
    starts_on: FirstDay,
    ends_on: LastDay,
    note: Annotated[str | None, t.leave_requests["note"]] = None,
) -> Row:
    """Book leave, within one calendar year and clear of the person's other booked leave. Its working days come off
    the balance at once, even if that overdraws it. It is pending, and no approval is asked for; a type that needs none
    is approved at once. Leave cannot be edited: cancel it and book again."""
    state, leave_type = context.state, context.state.get(t.leave_types, type_id)
    wanted = {"user_id": user_id, "type_id": type_id, "starts_on": starts_on, "ends_on": ends_on}
    require_access(context, t.leave_requests, user_id)
    require_active(context, users, user_id)
    check_period(wanted)
    if starts_on[:4] != ends_on[:4]:
        raise Invalid("Leave must lie within one calendar year. Book each year's part separately.")
    if not (days := working_days(state, user_id, starts_on, ends_on)):
        raise Invalid(f"{user_id} has no working day in that period, so there is nothing to book.")
    if clashes := booked_leave(state, user_id, starts_on, ends_on):
        raise Invalid(f"{clashes[0]['id']} already covers some of those days. Cancel it, or choose other days.")
    if leave_type["has_balance"] and not balance_for(state, wanted):
        raise Invalid(f"{user_id} has no balance of {leave_type['name']} for {starts_on[:4]}. HR must create it first.")
    leave = state.insert(t.leave_requests, **wanted, days=len(days), note=note, created_by_id=context.actor)
    if not leave_type["needs_approval"]:
        with state.automatically():
            state.update(t.leave_requests, leave["id"], state="approved")
    recount_leave(state, leave["id"])
    return context.view.get(t.leave_requests, leave["id"])


@server.changes(SELF_SERVICE)
def cancel_leave(context: Context, leave_id: Annotated[str, Edits(t.leave_requests)], reason: Reason) -> Row:
    """Cancel the whole of a pending or approved leave request, for good. Its days go back to the balance, and its
    pending approvals are withdrawn."""
    leave = advance(context, t.leave_requests, leave_id, "be cancelled", BOOKED_LEAVE, state="cancelled")
    withdraw_automatically(context.state, t.approvals, leave_id)
    comment_automatically(context, t.notes, leave_id, f"Cancelled: {reason}")
    recount_leave(context.state, leave_id)
    return leave


@server.adds(ADJUST_LEAVE)
def adjust_leave_balance(
    context: Context,
    balance_id: Annotated[str, Edits(t.leave_balances)],
    days: Annotated[int, t.leave_adjustments["days"]],
    reason: Annotated[str, t.leave_adjustments["reason"]],
) -> Row:
    """Add days to one balance, or take them from it, for good. No other year's balance is touched, and nothing is
    paid. The result has the days that are now available."""
    state = context.state
    if not days:
        raise Invalid("days cannot be 0. Give the days to add, or a negative number to take days away.")
    added = state.insert(
        t.leave_adjustments, balance_id=balance_id, days=days, reason=reason, created_by_id=context.actor
    )
    recount(state, state.get(t.leave_balances, balance_id))
    available = context.view.get(t.leave_balances, balance_id)["available_days"]
    return context.view.get(t.leave_adjustments, added["id"]) | {"available_days": available}
