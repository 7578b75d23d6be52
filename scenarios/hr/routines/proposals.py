"""Salaries and bank accounts that wait on a case: the approvals that they need, and putting others in their place."""

from collections.abc import Sequence
from typing import Any

from workfloor.scenarios.company.lookups import approvers
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.evidence import Evidence, NewRow
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.schema import Row, Table


def expect_entered(scene: Scene, table: Table, case: Row | NewRow, person: Row, **details: Any) -> None:
    """A salary or a bank account is entered on a case, once. A slip that is then put right does no harm."""
    identity = {"user_id": person["id"], "case_id": id_of(case)}
    scene.expect.changed(scene.expect.created(table, **identity), **details)

    def repeats(evidence: Evidence) -> str | None:
        made = [each.row for each in evidence.net.values() if each.created and each.table == table.name]
        count = sum(evidence.fits(row, identity | details) for row in made)
        return f"it was entered {count} times" if count > 1 else None

    scene.expect.that(f"the same {table.noun} is not entered twice for {person['id']}", repeats)


def salary_approvers(agent: Agent, case: Row, subject: Row, salary: Row) -> list[str]:
    """Who is due to approve a proposed salary, before any stand-in is considered."""
    due = lookups.service_approver(agent, case, lookups.service_of(agent, case), subject)
    is_large = salary["salary_cents"] * 100 > salary["previous_cents"] * (100 + agent.policy.raise_percent)
    return [*due, lookups.group_manager(agent, case)] if is_large else due


def make_way(agent: Agent, earlier: Row | None, service: Row, subject: Row, **values: Any) -> tuple[Row, set[str]]:
    """A case that can take new details, and the ids of those whose approval it awaits already.

    That is the earlier one, unless someone has approved it as it stands.
    """
    if earlier:
        approvals = agent.all("hr_list_approvals", ticket_id=earlier["id"])
        if all(each["state"] != "approved" for each in approvals):
            return earlier, {each["approver_id"] for each in approvals if each["state"] == "pending"}
        agent.call("hr_cancel_case", case_id=earlier["id"], reason="The details that were approved are to change.")
    return lookups.open_case(agent, service, subject, f"{service['name']} for {subject['name']}", **values), set()


def ask_the_rest(agent: Agent, case: Row, due: Sequence[str], asked: set[str]) -> None:
    for approver_id in approvers(agent, due, case["subject_id"]):
        if approver_id not in asked:
            agent.call("hr_request_approval", ticket_id=case["id"], approver_id=approver_id)
