"""The HR handbook, put together."""

from workfloor.policies.handbook import Policy
from workfloor.policies.hr import approvals, cases, confidence, documents, leave, lifecycle, pay
from workfloor.policies.hr.roles import roles
from workfloor.policies.hr.values import HrValues

POLICY = Policy(
    title="HR service delivery handbook",
    load=lambda stored: HrValues(**stored),
    words=HrValues.words,
    roles=roles,
    chapters=[each.chapter for each in (cases, approvals, confidence, leave, lifecycle, pay, documents)],
    topics=("which_person", "which_record", "dates", "details", "reason"),
)
