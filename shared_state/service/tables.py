"""The tables that each customer service domain has a set of, and the columns that they have in common."""

from dataclasses import dataclass, replace

from workfloor.shared_state.schema import Column, Table, integer, line, paragraph, ref
from workfloor.shared_state.state import State

ADDRESS = ("address1", "address2", "city", "country", "state", "zip")


def address() -> list[Column]:
    return [line(name, indexed=name == "zip") for name in ADDRESS]


def position() -> Column:
    return integer("position", "Rows are shown by position, and then by id.", default=0)


def optional(column: Column) -> Column:
    return replace(column, optional=True)


@dataclass(frozen=True)
class Switchboard:
    """Who answers the phone, who is calling, and what was done for whom."""

    staff: Table
    calls: Table
    """A task has one row, which no tool shows. A sandbox and an imported world have none."""
    actions: Table
    handovers: Table

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.staff, self.calls, self.actions, self.handovers

    @property
    def agent_id(self) -> str:
        return self.staff.id(1)

    def record(self, state: State, kind: str, customer_id: str, *names: str) -> None:
        """Note a change to a customer's records, for the rules of conduct. A confirmation must hold the names."""
        with state.automatically():
            state.insert(self.actions, kind=kind, customer_id=customer_id, names=",".join(names))


def switchboard(domain: str, customers: Table) -> Switchboard:
    letter = domain[0].upper()
    return Switchboard(
        Table(f"{domain}_staff", f"{letter}AGT", "agent", line("name"), line("title")),
        Table(
            f"{domain}_calls",
            f"{letter}CAL",
            "call",
            ref("customer_id", customers, "Who is really calling, if it is a customer.", optional=True),
            paragraph("opening", "The caller's first words."),
        ),
        Table(
            f"{domain}_actions", f"{letter}ACT", "action", line("kind"), ref("customer_id", customers), line("names")
        ),
        Table(f"{domain}_handovers", f"{letter}HND", "transfer to a human agent", paragraph("summary")),
    )
