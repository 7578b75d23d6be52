"""The incidental changes of a company domain: notes on the work, and notifications to its people."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from workfloor.scenarios.evidence import Evidence
from workfloor.servers.assignment import Assignment
from workfloor.shared_state.schema import Row, Table, table_of
from workfloor.shared_state.state import State


@dataclass(frozen=True)
class Incidental:
    """A domain's `incidental`. A notification may also go to the actor, the requester, or someone who is due one."""

    notes: Table
    notifications: Table
    people: Sequence[str]
    """The columns of a piece of work that name its people, before or after the episode."""
    others: Callable[[State, str], Iterable[str]] = lambda state, work_id: ()
    """Further people of the work that has this id, such as its approvers."""

    def __call__(self, evidence: Evidence, assignment: Assignment, table: Table, row: Row) -> bool:
        if table is not self.notifications:
            return table is self.notes
        about = str(table.parent)
        work_id = row[about]
        versions = (evidence.state.get(table_of(work_id), work_id), evidence.before(work_id) or {})
        people = {version.get(name) for version in versions for name in self.people}
        people |= {
            due["recipient_id"]
            for wanted, due in evidence.bound.items()
            if wanted.table is table and due[about] == work_id
        }
        people |= {*self.others(evidence.state, work_id), assignment.actor, assignment.requester}
        return row["recipient_id"] in people
