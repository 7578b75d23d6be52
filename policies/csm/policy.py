"""The customer service handbook, put together."""

from workfloor.policies.csm import accounts, cases, cover, credits, escalations, knowledge, people, remedies
from workfloor.policies.csm.roles import roles
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.handbook import Policy

POLICY = Policy(
    title="Customer service handbook",
    load=lambda stored: CsmValues(**stored),
    words=CsmValues.words,
    roles=roles,
    chapters=[each.chapter for each in (people, cases, cover, escalations, remedies, credits, accounts, knowledge)],
    topics=("which_record", "which_person", "timing", "impact", "reason"),
)
