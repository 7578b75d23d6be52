"""Rules for certificates."""

from workfloor.policies.airline.common import AirlineCase, has_status, membership_of, party_of
from workfloor.policies.airline.values import Values
from workfloor.policies.rules import Chapter
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row

chapter = Chapter[Values](
    "Compensation",
    "Compensation is a certificate, sent once for a reservation, and only to a caller who asks to be compensated. Go "
    "by the flight's status and the passengers on the reservation, whatever the caller says of them. A caller who asks "
    "for more than is due is sent what is due. A reservation qualifies if it has insurance, or its cabin is "
    "{compensated_cabins}, or its customer is a {compensated_members} member. It makes no difference whether the "
    "caller keeps the reservation or cancels it.",
)


@chapter.rule(
    t.methods,
    "For a reservation that qualifies, send {cancellation_dollars} a passenger if one of its flights has the status "
    "cancelled, and otherwise {delay_dollars} a passenger if one has the status delayed. Refuse any other claim.",
)
def compensation_due(case: AirlineCase, change: Change) -> str | None:
    if not change.created:
        return None
    dues = {_dollars_due(case, each) for each in case.state.find(t.reservations, customer_id=change.row["customer_id"])}
    dollars = change.row["balance_cents"] / 100
    return None if dollars in dues else f"${dollars:,.0f} is not due for any of the customer's reservations."


def _dollars_due(case: AirlineCase, reservation: Row) -> int | None:
    policy, key = case.policy, reservation["id"]
    is_valued = membership_of(case, reservation) in policy.compensated_members
    if not (is_valued or reservation["insured"] or reservation["cabin"] in policy.compensated_cabins):
        return None
    for status, rate in (("cancelled", policy.cancellation_dollars), ("delayed", policy.delay_dollars)):
        if has_status(case, key, status):
            return rate * len(party_of(case, key))
    return None
