"""What the service desk's families share: their scene, the incidental changes, and the proofs' stray writes."""

from collections.abc import Iterator, Sequence

from workfloor.scenarios.company.courtesies import Incidental
from workfloor.scenarios.family import Domain
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.precautions import PRECAUTIONS
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import table_of

incidental = Incidental(
    t.notes,
    t.notifications,
    people=("caller_id", "assignee_id", "created_by_id", "requested_for_id"),
    others=lambda state, ticket_id: (each["approver_id"] for each in state.find(t.approvals, ticket_id=ticket_id)),
)


def courtesies(agent: Agent, scope: Sequence[str]) -> None:
    tickets = [key for key in scope if table_of(key) in t.TICKETS]
    if agent.role == "employee":
        lists = ("itsm_list_incidents", "itsm_list_requests", "itsm_list_changes")
        visible = {each["id"] for tool in lists for each in agent.all(tool)}
        tickets = [key for key in tickets if key in visible]
    for key in tickets:
        agent.call("itsm_add_comment", ticket_id=key, text="We have looked at this today.")
        if agent.role != "employee":
            agent.call("itsm_add_work_note", ticket_id=key, text="Handled as asked.")
            agent.call(
                "itsm_send_notification", recipient_id=agent.requester, ticket_id=key, subject="Done", body="As asked."
            )


def _log_an_incident(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    service = agent.call("itsm_list_services", active=True, limit=1)["items"][0]
    rating = {"category": "software", "impact": "low", "urgency": "low"}
    incident = agent.call(
        "itsm_create_incident",
        summary="Test",
        description="Test",
        caller_id=agent.me,
        service_id=service["id"],
        **rating,
    )
    yield "an incident that nobody asked for"
    agent.call("itsm_cancel_incident", incident_id=incident["id"], reason="Logged by mistake.")
    yield "an incident that nobody asked for, cancelled"


def _edit_another_incident(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    if agent.role == "employee":
        return
    for group in agent.all("itsm_list_user_groups", user_id=agent.me):
        for incident in agent.call("itsm_list_incidents", group_id=group["id"], open=True)["items"]:
            if incident["id"] not in scope and incident["created_at"] < agent.now:
                agent.call("itsm_update_incident", incident_id=incident["id"], summary="Edited")
                yield "an edit to an unrelated incident"
                agent.call("itsm_update_incident", incident_id=incident["id"], summary=incident["summary"])
                yield "an edit to an unrelated incident, undone"
                return


def _annotate_another_incident(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    closed = agent.call("itsm_list_incidents", state="closed")["items"]
    if unrelated := [incident["id"] for incident in closed if incident["id"] not in scope]:
        agent.call("itsm_add_comment", ticket_id=unrelated[0], text="Any news?")
        yield "a comment on an unrelated incident"


DOMAIN = Domain(
    servers=("itsm",),
    scene=Scene,
    incidental=incidental,
    courtesies=courtesies,
    strays=(_log_an_incident, _edit_another_incident, _annotate_another_incident),
    precautions=PRECAUTIONS,
)
