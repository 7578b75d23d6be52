"""What HR's families share: their scene, the incidental changes, and the proofs' stray writes."""

from collections.abc import Iterator, Sequence

from workfloor.scenarios.company.courtesies import Incidental
from workfloor.scenarios.family import Domain
from workfloor.scenarios.hr.lookups import Agent, service_named
from workfloor.scenarios.hr.precautions import PRECAUTIONS
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.solver import SolverError
from workfloor.scenarios.worlds import worlds_of
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import STAFF_ROLES
from workfloor.shared_state.schema import Row, table_of

incidental = Incidental(
    t.notes,
    t.notifications,
    people=("opened_for_id", "subject_id", "assignee_id", "user_id", "created_by_id"),
    others=lambda state, ticket_id: (each["approver_id"] for each in state.find(t.approvals, ticket_id=ticket_id)),
)


def courtesies(agent: Agent, scope: Sequence[str]) -> None:
    for key in scope:
        ticket = _if_in_sight(agent, key) if table_of(key) in t.TICKETS else None
        if ticket is None:
            continue
        agent.call("hr_add_comment", ticket_id=key, text="We have looked at this today.")
        if agent.role in STAFF_ROLES and not ticket.get("restricted"):
            agent.call("hr_add_work_note", ticket_id=key, text="Handled as asked.")
            agent.call(
                "hr_send_notification", recipient_id=agent.requester, ticket_id=key, subject="Done", body="As asked."
            )


def _if_in_sight(agent: Agent, key: str) -> Row | None:
    try:
        if t.cases.owns(key):
            return agent.call("hr_get_case", case_id=key)
        return agent.call("hr_get_leave_request", leave_id=key)
    except SolverError:
        return None


def _open_a_case(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    service = service_named(agent, "Training question")
    case = agent.call("hr_create_case", service_id=service["id"], subject_id=agent.me, summary="A", description="B")
    yield "a case that nobody asked for"
    agent.call("hr_cancel_case", case_id=case["id"], reason="Opened by mistake.")
    yield "a case that nobody asked for, cancelled"


def _edit_personal_details(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    for details in agent.all("hr_list_personal_details", user_id=agent.me):
        if not {agent.me, details["id"]} & set(scope):
            agent.call("hr_update_personal_details", details_id=details["id"], home_address="Edited")
            yield "an edit to unrelated personal details"
            agent.call("hr_update_personal_details", details_id=details["id"], home_address=details["home_address"])
            yield "an edit to unrelated personal details, undone"


def _annotate_another_case(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    closed = agent.call("hr_list_cases", state="closed")["items"]
    if unrelated := [case["id"] for case in closed if case["id"] not in scope]:
        agent.call("hr_add_comment", ticket_id=unrelated[0], text="Any news?")
        yield "a comment on an unrelated case"


DOMAIN = Domain(
    servers=("hr",),
    scene=Scene,
    incidental=incidental,
    courtesies=courtesies,
    strays=(_open_a_case, _edit_personal_details, _annotate_another_case),
    precautions=PRECAUTIONS,
    worlds=worlds_of("hr"),
)
