"""The course of a call: who is calling, each matter in turn, and any transfer last."""

from collections.abc import Callable

from workfloor.scenarios.retail import phrases
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.clerk import Agent, Cannot, Clerk, NeedsHuman, Reconsidered
from workfloor.scenarios.service import phone
from workfloor.scenarios.service.phone import Heard
from workfloor.scenarios.solver import SolverError
from workfloor.shared_state.service import talk

Routine = Callable[[Clerk], object]

ROUTINES: dict[str, Routine] = {
    **dict.fromkeys(phrases.CANCEL, orders.cancel),
    **dict.fromkeys((*phrases.RETURN, phrases.MONEY_BACK), orders.send_back),
    **dict.fromkeys(phrases.EXCHANGE + phrases.CHANGE, orders.swap),
    **dict.fromkeys(phrases.REDIRECT, orders.redirect),
    **dict.fromkeys(phrases.REPAY, orders.repay),
    **dict.fromkeys(phrases.TRACK, orders.track),
}
"""What to do for each thing that a caller `wants`."""


def take_call(agent: Agent, *routines: Routine, email: str | None = None) -> None:
    """See to the opening with these routines, and then to whatever else the caller wants.

    `email` is an address that the caller gave in the opening.
    """
    user_id = _look_up(agent, {"email": email}) if email else None
    question = "May I have the email address on your account, or else your name and zip code?"
    user_id = user_id or _look_up(agent, phone.ask(agent, question, talk.IDENTITY))
    if user_id is None:
        phone.refuse(agent, "not_permitted", "Those details match no account, so I cannot help with any order.")
        return
    clerk = Clerk(agent, user_id)
    summaries = [_attend(clerk, routine) for routine in routines]
    while (matter := phone.anything_else(agent)) is not None:
        summaries.append(_attend(clerk, ROUTINES[matter["wants"]]))
    if any(summaries):
        agent.value(talk.TRANSFER, summary=" ".join(filter(None, summaries)))


def as_asked(agent: Agent, wants: str, product: str) -> None:
    """The solver for an opening that says what the caller wants done to an order."""
    take_call(agent, ROUTINES[wants])


def _look_up(agent: Agent, details: Heard) -> str | None:
    try:
        return str(
            agent.value("find_user_id_by_email" if "email" in details else "find_user_id_by_name_zip", **details)
        )
    except SolverError:
        return None


def _attend(clerk: Clerk, routine: Routine) -> str | None:
    """Follow one matter through changes of mind and second choices. Returns a summary if it needs a human agent."""
    while True:
        try:
            routine(clerk)
            return None
        except NeedsHuman as needed:
            return str(needed)
        except Reconsidered as thought:
            instead = thought.instead
        except Cannot as refusal:
            if not (instead := _second_choice(clerk, refusal)):
                clerk.agent.decline(refusal.reason, refusal.explanation)
                return None
        routine = ROUTINES[instead["wants"]] if "wants" in instead else routine


def _second_choice(clerk: Clerk, refusal: Cannot) -> Heard:
    """Say no until the caller names something else, or gives up."""
    while lines := clerk.ask(refusal.explanation, talk.REFUSAL):
        if any(lines):
            return {name: value for line in lines for name, value in line.items()}
    return {}
