"""The surveys that follow a case."""

from typing import Annotated

from workfloor.policies.hr.roles import BROWSE, SELF_SERVICE, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.hr.base import Case, server
from workfloor.servers.records import NEWEST_FIRST, Records, advance, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row, integer

Records(server, t.surveys, "survey", "surveys", BROWSE).offer_list(
    "List the surveys, with the question that each asks."
)
Records(
    server,
    t.survey_invitations,
    "survey_invitation",
    "survey_invitations",
    BROWSE,
    filters=("user_id", "case_id", "state", "created_at"),
    order=NEWEST_FIRST,
).offer_list("List the surveys that people have been sent, with their answers, newest first.")


@server.adds(WORK_CASES)
def send_survey(context: Context, case_id: Case, survey_id: Annotated[str, t.survey_invitations["survey_id"]]) -> Row:
    """Send a survey on a resolved or closed case to the person it was opened for. A case gets one, and it cannot be
    taken back."""
    state, case = context.state, context.state.get(t.cases, case_id)
    require_state(case, "get a survey", "resolved", "closed")
    require_active(context, t.surveys, survey_id)
    require_active(context, users, case["opened_for_id"])
    if sent := state.first(t.survey_invitations, case_id=case_id):
        raise Invalid(f"{case_id} has had its survey already: {sent['id']}.")
    invitation = state.insert(t.survey_invitations, case_id=case_id, survey_id=survey_id, user_id=case["opened_for_id"])
    return context.view.get(t.survey_invitations, invitation["id"])


@server.changes(SELF_SERVICE)
def answer_survey(
    context: Context,
    invitation_id: Annotated[str, Edits(t.survey_invitations)],
    score: Annotated[int, integer("score", "From 1, the worst, to 5.", minimum=1, maximum=5)],
    comment: Annotated[str | None, t.survey_invitations["comment"]] = None,
) -> Row:
    """Answer, once, a survey that you were sent. HR staff can read the answer, and see who gave it."""
    answer = {"state": "answered", "score": score, "comment": comment}
    return advance(context, t.survey_invitations, invitation_id, "be answered", ("sent",), **answer)
