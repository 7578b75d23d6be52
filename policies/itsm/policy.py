"""The service desk's handbook, put together."""

from workfloor.policies.handbook import Policy
from workfloor.policies.itsm import changes, estate, incidents, knowledge, people, problems, requests, slas
from workfloor.policies.itsm.roles import roles
from workfloor.policies.itsm.values import ItsmValues

POLICY = Policy(
    title="IT service management handbook",
    load=lambda stored: ItsmValues(**stored),
    words=ItsmValues.words,
    roles=roles,
    chapters=[each.chapter for each in (incidents, slas, problems, changes, requests, estate, knowledge, people)],
    topics=("which_record", "which_person", "timing", "impact", "reason"),
)
