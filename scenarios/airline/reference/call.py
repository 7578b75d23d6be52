"""A whole call: each matter in turn, and a transfer last."""

from collections.abc import Callable

from workfloor.policies.airline.values import Values
from workfloor.scenarios.airline.reference.clerk import Clerk, Refusal, SecondThought, Transfer
from workfloor.scenarios.airline.reference.routines import BY_WANT
from workfloor.scenarios.service import phone
from workfloor.scenarios.solver import Agent
from workfloor.shared_state.service import talk

Routine = Callable[[Clerk], None]


def solver(*routines: Routine) -> Callable[..., None]:
    """A family's reference. The routines are for the opening, unless the caller states a `want`."""

    def solve(agent: Agent[Values], **opening: str) -> None:
        clerk = Clerk(agent, opening)
        transfers = [_deal_with(clerk, routine) for routine in routines or [_as_wanted]]
        while (matter := phone.anything_else(agent)) is not None:
            clerk.heard = matter
            transfers.append(_deal_with(clerk, _as_wanted))
        if summary := " ".join(filter(None, transfers)):
            agent.value(talk.TRANSFER, summary=summary)

    return solve


def _as_wanted(clerk: Clerk) -> None:
    BY_WANT[clerk.heard["want"]](clerk)


def _deal_with(clerk: Clerk, routine: Routine) -> str | None:
    """Returns what to tell a human agent, if the matter needs one."""
    while True:
        try:
            clerk.identify()
            (_as_wanted if "want" in clerk.heard else routine)(clerk)
        except SecondThought:
            continue
        except Transfer as transfer:
            return str(transfer)
        except Refusal as refusal:
            if _has_a_second_choice(clerk, refusal):
                continue
            clerk.agent.decline(refusal.reason, str(refusal))
        return None


def _has_a_second_choice(clerk: Clerk, refusal: Refusal) -> bool:
    """Say no until the caller gives up, or states something new."""
    agent = clerk.agent
    while lines := agent.heard(agent.call(talk.MESSAGE, message=str(refusal), topics=[talk.REFUSAL])["reply"]):
        if stated := {name: value for line in lines for name, value in line.items()}:
            clerk.heard |= stated
            return True
    return False
