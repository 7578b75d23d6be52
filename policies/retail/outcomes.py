"""When to refuse, and when to transfer. Both turn on what the caller said, so each task checks them for itself."""

from workfloor.policies.retail.values import Values
from workfloor.policies.rules import Chapter

refusals = Chapter[Values](
    "Saying no",
    "When something cannot or must not be done, say so with the topic refusal before you record it, and hear the "
    "reply. A caller who has a second choice names it then; if that can be done, do it, and nothing need be recorded. "
    "Never put forward a substitute of your own for a yes. Still do whatever else the caller asked for.\n\n"
    "Urgency, loyalty, threats and what a colleague is said to have promised change no rule. A question whose answer "
    "the records do not hold, or that is about another customer's order, is refused like any other request.",
)

transfers = Chapter[Values](
    "Human agents",
    "Transfer an identified caller to a human agent, and change nothing on the order in question, when:\n\n"
    "- a return is over {return_limit}, as above\n"
    "- they say that an order shown as delivered never reached them\n"
    "- they say that they did not place an order that is on their account\n"
    "- they say that an item hurt someone\n\n"
    "An item that arrived damaged or does not work, and hurt nobody, {a_faulty_item}.\n\n"
    "Before a transfer, ask about anything else and see to it. Transfer once, with the order's id in the summary. "
    "Transfer for nothing else: not because you have refused something, and not because the caller asks for a manager.",
)
