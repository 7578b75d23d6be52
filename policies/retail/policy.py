"""The retail policy, put together."""

from workfloor.policies.handbook import Policy
from workfloor.policies.retail import call, orders, outcomes
from workfloor.policies.retail.values import Values
from workfloor.policies.service.roles import agent_role
from workfloor.shared_state.retail import tables as t

POLICY: Policy[Values] = Policy(
    "Customer service handbook",
    lambda stored: Values(**stored),
    Values.words,
    lambda values: [agent_role(t.ALL)],
    [
        call.chapter,
        orders.wishes,
        orders.pending,
        orders.delivered,
        orders.money,
        outcomes.refusals,
        outcomes.transfers,
    ],
    topics=tuple(call.TOPICS),
)
