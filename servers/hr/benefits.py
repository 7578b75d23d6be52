"""Benefit plans, and who is enrolled in them."""

from typing import Annotated

from workfloor.policies.hr.roles import BROWSE, SELF_SERVICE
from workfloor.servers.arguments import Edits
from workfloor.servers.hr.base import require_access, server
from workfloor.servers.records import NEWEST_FIRST, Records, advance, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

Records(server, t.benefit_plans, "benefit_plan", "benefit_plans", BROWSE, ("country", "kind", "active")).offer_list(
    "List each country's medical, dental and pension plans, and whether they cover dependants."
)
Records(
    server, t.enrolments, "enrolment", "enrolments", BROWSE, ("user_id", "plan_id", "state"), order=NEWEST_FIRST
).offer_list("List who is or was in which benefit plan, and with what cover, newest first.")


@server.adds(SELF_SERVICE)
def enrol_in_benefit(
    context: Context,
    user_id: Annotated[str, t.enrolments["user_id"]],
    plan_id: Annotated[str, t.enrolments["plan_id"]],
    cover: Annotated[str, t.enrolments["cover"]],
) -> Row:
    """Enrol a person in a plan from today. They can be in one plan of each kind, so to change the plan or the cover,
    end the old enrolment first."""
    state, plan = context.state, context.state.get(t.benefit_plans, plan_id)
    require_access(context, t.enrolments, user_id)
    require_active(context, users, user_id)
    require_active(context, t.benefit_plans, plan_id)
    if cover != "single" and not plan["covers_dependants"]:
        raise Invalid(f"{plan_id} does not cover dependants. Choose single cover, or another plan.")
    for held in state.find(t.enrolments, user_id=user_id):
        if held["state"] == "active" and state.get(t.benefit_plans, held["plan_id"])["kind"] == plan["kind"]:
            raise Invalid(f"{user_id} is in a {plan['kind']} plan already, by {held['id']}. End it first.")
    enrolment = state.insert(t.enrolments, user_id=user_id, plan_id=plan_id, cover=cover, started_on=state.today)
    return context.view.get(t.enrolments, enrolment["id"])


@server.changes(SELF_SERVICE)
def end_enrolment(context: Context, enrolment_id: Annotated[str, Edits(t.enrolments)]) -> Row:
    """End an active enrolment today, for good."""
    today = context.state.today
    return advance(context, t.enrolments, enrolment_id, "be ended", ("active",), state="ended", ended_on=today)
