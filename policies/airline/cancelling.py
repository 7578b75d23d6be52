"""Rules for cancelling."""

from datetime import datetime, timedelta

from workfloor.policies.airline.common import AirlineCase, has_status
from workfloor.policies.airline.values import Values
from workfloor.policies.rules import Chapter
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.changes import Change

chapter = Chapter[Values](
    "Cancelling",
    "A reservation is cancelled whole, and all that was paid for it goes back at once to the methods that paid. There "
    "is no cancelling without a refund. Insurance covers a cancellation for {insured_reasons}, and for nothing else. "
    "Ask the caller for their reason, and take their word for it. For all else, go by the records.",
)


@chapter.rule(
    t.reservations,
    "Cancel a reservation only on one of these grounds: it was booked in the last {grace_hours} hours; its cabin is "
    "{refundable_cabins}; one of its flights has the status cancelled; or it has insurance that covers the caller's "
    "reason. Refuse any other.",
)
def grounds_to_cancel(case: AirlineCase, change: Change) -> str | None:
    if not change.became("cancelled", True):
        return None
    row, policy = change.row, case.policy
    age = datetime.fromisoformat(case.state.now) - datetime.fromisoformat(row["booked_at"])
    # The reason is in no record, so the task judges whether the insurance covers it.
    if age <= timedelta(hours=policy.grace_hours) or row["cabin"] in policy.refundable_cabins or row["insured"]:
        return None
    return None if has_status(case, change.id, "cancelled") else f"None of them holds for {change.id}."


@chapter.rule(
    t.reservations,
    "Whatever the grounds, do not cancel a reservation once one of its flights has departed. If it has flights still "
    "to come, transfer a caller who wants it cancelled.",
)
def no_cancelling_under_way(case: AirlineCase, change: Change) -> str | None:
    if change.became("cancelled", True) and has_status(case, change.id, "flying", "landed"):
        return f"A flight of {change.id} has departed."
    return None
