"""The airline policy, put together."""

from collections.abc import Sequence

from workfloor.policies.airline import bags, booking, call, cancelling, changes, compensation
from workfloor.policies.airline.values import Values
from workfloor.policies.handbook import Policy
from workfloor.policies.rules import Chapter, listed
from workfloor.policies.service.roles import agent_role
from workfloor.shared_state.airline import tables as t

_SAYING_NO = Chapter[Values](
    "Refusals and transfers",
    "Ask for a yes only to what the caller has asked for. When that cannot be done, say so in a message with the topic "
    "refusal, and leave it to them to ask for something else. If they do, and that can be done, no refusal need be "
    "recorded. Pressure, long custom and what someone else is said to have promised change nothing. A reservation "
    "belongs to the customer who booked it, and not to its passengers.\n\n"
    "Transfer a caller only where a rule above says to. A caller who wants a supervisor after a refusal is refused "
    "again, and not transferred. Before a transfer, identify the caller, ask about anything else, and deal with that. "
    "A transfer need not be recorded as a refusal.",
)


def _words(values: Values) -> dict[str, str]:
    numbers = ("most_bags", "most_passengers", "alone_from_age", "grace_hours")
    flexible = listed(values.flexible_members, "or")
    return {name: str(getattr(values, name)) for name in numbers} | {
        "free_bags": _bag_table(values),
        "bag_fee": f"${t.BAG_CENTS // 100}",
        "insurance_fee": f"${t.INSURANCE_CENTS // 100}",
        "most_gift_cards": _counted(values.most_gift_cards, "gift card"),
        "most_certificates": _counted(values.most_certificates, "certificate"),
        "refundable_cabins": _cabins(values.refundable_cabins),
        "insured_reasons": listed([f'"{reason}"' for reason in values.insured_reasons], "or"),
        "flexible_members": f", unless its customer is a {flexible} member" if flexible else "",
        "transferable_cabins": _cabins(values.transferable_cabins),
        "compensated_members": listed(values.compensated_members, "or"),
        "compensated_cabins": _cabins(values.compensated_cabins),
        "cancellation_dollars": f"${values.cancellation_dollars}",
        "delay_dollars": f"${values.delay_dollars}",
    }


def _cabins(cabins: Sequence[str]) -> str:
    return listed(cabins, "or") + (" (not basic economy)" if "economy" in cabins else "")


def _counted(count: int, noun: str) -> str:
    return f"one {noun}" if count == 1 else f"{count} {noun}s"


def _bag_table(values: Values) -> str:
    rows = [("membership", *(cabin.replace("_", " ") for cabin in t.CABINS)), ("---",) * (1 + len(t.CABINS))]
    rows += [(membership, *map(str, values.free_bags[membership])) for membership in t.MEMBERSHIPS]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


POLICY: Policy[Values] = Policy(
    "Customer service handbook",
    lambda stored: Values(**stored),
    _words,
    lambda values: [agent_role(t.ALL)],
    [
        call.chapter,
        booking.chapter,
        bags.chapter,
        changes.chapter,
        cancelling.chapter,
        compensation.chapter,
        _SAYING_NO,
    ],
    topics=tuple(call.TOPICS),
)
