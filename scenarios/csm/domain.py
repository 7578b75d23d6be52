"""What the families of customer service share: their scene, the incidental changes, and the proofs' stray writes."""

from collections.abc import Iterator, Sequence

from workfloor.scenarios.company.courtesies import Incidental
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.precautions import PRECAUTIONS
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Domain
from workfloor.scenarios.worlds import worlds_of
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import primary_contact, responsible
from workfloor.shared_state.csm.vocabulary import RESPONSIBILITIES
from workfloor.shared_state.state import State


def _others_concerned(state: State, record_id: str) -> Iterator[str]:
    """A case's group manager and approvers, and the account's team and primary contact."""
    account_id = record_id
    if t.cases.owns(record_id):
        case = state.get(t.cases, record_id)
        account_id = case["account_id"]
        yield state.get(groups, case["group_id"])["manager_id"]
        for credit in state.find(t.credits, case_id=record_id):
            yield from (approval["approver_id"] for approval in state.find(t.approvals, credit_id=credit["id"]))
    yield from filter(None, (responsible(state, account_id, each) for each in RESPONSIBILITIES))
    if contact := primary_contact(state, account_id):
        yield contact["id"]


def courtesies(agent: Agent, scope: Sequence[str]) -> None:
    cases = [key for key in scope if t.cases.owns(key)]
    if agent.role == "customer":
        for case in agent.all("csm_list_cases"):
            if case["id"] in cases:
                agent.call("csm_add_comment", case_id=case["id"], text="Thank you for looking at this.")
        return
    for key in cases:
        agent.call("csm_add_comment", case_id=key, text="We have looked at this today.")
        agent.call("csm_add_work_note", case_id=key, text="Handled as asked.")
    for key in (*cases, *filter(t.accounts.owns, scope)):
        account_id = agent.call("csm_get_case", case_id=key)["account_id"] if key in cases else key
        primaries = agent.all("csm_list_contacts", account_id=account_id, is_primary=True, active=True)
        for recipient_id in (*filter(users.owns, [agent.requester]), *(each["id"] for each in primaries)):
            agent.call("csm_send_notification", recipient_id=recipient_id, record_id=key, subject="News", body="Done.")


def _log_a_case(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    if agent.role == "customer":
        contact = agent.call("csm_get_contact", contact_id=agent.me)
    else:
        accounts = agent.call("csm_list_accounts", active=True)["items"]
        account_id = next(each["id"] for each in accounts if each["id"] not in scope)
        contact = agent.all("csm_list_contacts", account_id=account_id, active=True)[0]
    whose = {"account_id": contact["account_id"], "contact_id": contact["id"]}
    case = agent.call("csm_create_case", summary="Test", description="Test", category="billing", **whose)
    yield "a case that nobody asked for"
    agent.call("csm_cancel_case", case_id=case["id"], reason="Logged by mistake.")
    yield "a case that nobody asked for, cancelled"


def _edit_another_case(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    if agent.role == "customer":
        within_reach = [{"contact_id": agent.me}]
    else:
        within_reach = [{"group_id": group["id"]} for group in agent.all("csm_list_user_groups", user_id=agent.me)]
    for filters in within_reach:
        for case in agent.call("csm_list_cases", open=True, **filters)["items"]:
            if case["id"] not in scope and case["created_at"] < agent.now:
                agent.call("csm_update_case", case_id=case["id"], summary="Edited")
                yield "an edit to an unrelated case"
                agent.call("csm_update_case", case_id=case["id"], summary=case["summary"])
                yield "an edit to an unrelated case, undone"
                return


def _annotate_another_case(agent: Agent, scope: Sequence[str]) -> Iterator[str]:
    closed = agent.call("csm_list_cases", state="closed")["items"]
    if unrelated := [case["id"] for case in closed if case["id"] not in scope]:
        agent.call("csm_add_comment", case_id=unrelated[0], text="Any news?")
        yield "a comment on an unrelated case"


DOMAIN = Domain(
    servers=("csm",),
    scene=Scene,
    incidental=Incidental(t.notes, t.notifications, ("contact_id", "assignee_id"), _others_concerned),
    courtesies=courtesies,
    strays=(_log_a_case, _edit_another_case, _annotate_another_case),
    precautions=PRECAUTIONS,
    worlds=worlds_of("csm"),
)
