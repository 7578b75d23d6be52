"""Finding the one case that a request is about, and whether the person asking may have it changed."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row


def account_id_for(agent: Agent, name: str | None) -> str:
    """The account of that name or, if none is named, that of the contact who is asking."""
    if name:
        return str(lookups.find_account(agent, name)["id"])
    return str(agent.call("csm_get_contact", contact_id=agent.requester)["account_id"])


def case_at(agent: Agent, account_id: str, product: str, location: str, **filters: object) -> Row:
    """The whole of the only case that passes the filters, on the account's asset of that product at that location."""
    asset = lookups.asset_at(agent, account_id, product, location)
    return lookups.get_case(agent, agent.one("csm_list_cases", asset_id=asset["id"], **filters)["id"])


def may_have_changed(agent: Agent, case: Row) -> bool:
    if not t.contacts.owns(agent.requester) or case["contact_id"] == agent.requester:
        return True
    return lookups.requester_is_admin_of(agent, agent.call("csm_get_account", account_id=case["account_id"]))
