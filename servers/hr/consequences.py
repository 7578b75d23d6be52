"""What the system does by itself to a case or a leave request, whichever tool was the cause."""

from workfloor.servers.company.approvals import withdraw_automatically
from workfloor.servers.tool import Context
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import balance_for, refresh_balance
from workfloor.shared_state.hr.queries import open_tasks
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.state import State

_PROPOSED = {t.job_changes: "planned", t.salaries: "proposed", t.bank_accounts: "pending"}


def working_state(case: Row) -> str:
    return "in_progress" if case["assignee_id"] else "ready"


def add_reader(context: Context, case_id: str) -> None:
    """Keep a restricted case in the sight of the person who is handling it."""
    state = context.state
    if not state.first(t.case_readers, case_id=case_id, user_id=context.actor):
        with state.automatically():
            state.insert(t.case_readers, case_id=case_id, user_id=context.actor)


def drop_proposals(state: State, table: Table, case_id: str) -> None:
    """Drop the job change, salary or bank account of a case, unless it has been carried out."""
    with state.automatically():
        for row in state.find(table, case_id=case_id):
            if row["state"] == _PROPOSED[table]:
                state.update(table, row["id"], state="dropped")


def wind_up(state: State, case_id: str) -> None:
    """Put an end to all that waits on a case which will not go ahead."""
    withdraw_automatically(state, t.approvals, case_id)
    for table in _PROPOSED:
        drop_proposals(state, table, case_id)
    with state.automatically():
        state.update(t.cases, case_id, suspend_reason=None, suspended_at=None, closed_at=state.now)
        for task in open_tasks(state, case_id):
            state.update(t.tasks, task["id"], state="cancelled", closed_at=state.now)


def recount(state: State, balance: Row | None) -> None:
    if balance:
        with state.automatically():
            refresh_balance(state, balance)


def recount_leave(state: State, leave_id: str) -> None:
    """Bring up to date the balance that a leave request draws on, if there is one."""
    recount(state, balance_for(state, state.get(t.leave_requests, leave_id)))
