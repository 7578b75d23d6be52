"""The airline policy, put together."""

from workfloor.policies.airline import call
from workfloor.policies.airline.values import Values
from workfloor.policies.handbook import Policy
from workfloor.policies.service.roles import agent_role
from workfloor.shared_state.airline import tables as t

POLICY: Policy[Values] = Policy(
    "Customer service handbook",
    lambda stored: Values(**stored),
    lambda values: {},
    lambda values: [agent_role(t.ALL)],
    [call.chapter],
    topics=tuple(call.TOPICS),
)
