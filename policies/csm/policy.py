"""The customer service handbook, put together."""

from workfloor.policies.csm.roles import roles
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.handbook import Policy

POLICY = Policy(
    title="Customer service handbook",
    load=lambda stored: CsmValues(**stored),
    words=CsmValues.words,
    roles=roles,
    chapters=[],
    topics=("which_record", "which_person", "timing", "impact", "reason"),
)
