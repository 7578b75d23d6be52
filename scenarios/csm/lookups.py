"""How reference solvers find things, and the handbook's routines that many of them follow. All of it is tool calls.

A `case` is a whole record, as `get_case` or a write gives it, and not a line of a list.
"""

from workfloor.policies.csm.values import CsmValues
from workfloor.scenarios import solver
from workfloor.scenarios.company.lookups import approvers, find_group
from workfloor.scenarios.csm.world.faults import KEYWORDS
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import (
    BILLING_DESK,
    DEPARTMENT,
    FRONT_LINE,
    LIVE_SLA,
    PRIORITIES,
    RELATIONS,
    SLA_KINDS,
    TIERS,
)
from workfloor.shared_state.schema import Row

Agent = solver.Agent[CsmValues]


def find_account(agent: Agent, name: str) -> Row:
    return agent.one("csm_list_accounts", lambda account: account["name"] == name, query=name)


def find_contact(agent: Agent, name: str, account_id: str | None = None) -> Row:
    return agent.one(
        "csm_list_contacts", lambda each: each["name"] == name, query=name, account_id=account_id, active=True
    )


def find_product(agent: Agent, name: str) -> Row:
    return agent.one("csm_list_products", lambda product: product["name"] == name, query=name)


def find_asset(agent: Agent, serial: str) -> Row:
    return agent.one("csm_list_assets", lambda asset: asset["serial"] == serial, query=serial)


def asset_at(agent: Agent, account_id: str, product: str, location: str) -> Row:
    """The account's asset, not retired, of that product at that location. Both are names."""

    def fits(asset: Row) -> bool:
        return (asset["product"], asset["location"]) == (product, location) and asset["status"] != "retired"

    return agent.one("csm_list_assets", fits, account_id=account_id)


def get_case(agent: Agent, case_id: str) -> Row:
    return agent.call("csm_get_case", case_id=case_id)


def primary_contact(agent: Agent, account_id: str) -> Row:
    return agent.one("csm_list_contacts", account_id=account_id, is_primary=True, active=True)


def symptom_in(text: str) -> str | None:
    """The keyword of the fault that the text describes."""
    return next((keyword for keyword in KEYWORDS if keyword in text.lower()), None)


def lineage(agent: Agent, account: Row) -> list[Row]:
    """The account, then its parent, and so on to the top."""
    if not account["parent_id"]:
        return [account]
    return [account, *agent.call("csm_get_account_hierarchy", account_id=account["id"])["ancestors"]]


def responsible(agent: Agent, account_id: str, responsibility: str) -> str:
    while not (found := agent.all("csm_list_team_members", account_id=account_id, responsibility=responsibility)):
        account_id = agent.call("csm_get_account", account_id=account_id)["parent_id"]
    return str(found[0]["user_id"])


def is_admin_of(agent: Agent, contact: Row, account: Row) -> bool:
    return bool(contact["is_admin"]) and contact["account_id"] in [each["id"] for each in lineage(agent, account)]


def requester_is_admin_of(agent: Agent, account: Row) -> bool:
    if not t.contacts.owns(agent.requester):
        return False
    return is_admin_of(agent, agent.call("csm_get_contact", contact_id=agent.requester), account)


def requester_speaks_for(agent: Agent, account: Row) -> bool:
    """Whether they are one of its admins or its account manager, who may ask for goodwill and renewals."""
    if t.contacts.owns(agent.requester):
        return requester_is_admin_of(agent, account)
    return responsible(agent, account["id"], "account_manager") == agent.requester


def may_report_for(agent: Agent, contact: Row, account: Row) -> bool:
    if contact["account_id"] == account["id"] or is_admin_of(agent, contact, account):
        return True
    return bool(
        agent.all("csm_list_partnerships", account_id=account["id"], partner_id=contact["account_id"], current=True)
    )


def may_edit_case(agent: Agent, case: Row) -> bool:
    """For staff."""
    if agent.role != "agent" or case["created_by_id"] == agent.me:
        return True
    groups = agent.all("csm_list_user_groups", user_id=agent.me)
    return any(group["id"] == case["group_id"] or group["name"] == FRONT_LINE for group in groups)


def manager_of(agent: Agent, group_id: str) -> str:
    return str(agent.call("csm_get_group", group_id=group_id)["manager_id"])


def group_for(agent: Agent, category: str, product_id: str | None = None) -> str:
    if product_id:
        return str(agent.call("csm_get_product", product_id=product_id)["support_group_id"])
    return str(find_group(agent, BILLING_DESK if category == "billing" else RELATIONS)["id"])


def under_warranty(agent: Agent, asset: Row) -> bool:
    return bool((asset["warranty_ends_on"] or "") >= agent.today)


def best_entitlement(agent: Agent, account: Row, asset: Row) -> Row | None:
    """The one that a further case on the account's asset would get."""
    candidates = []
    for steps, holder in enumerate(lineage(agent, account)):
        for contract in agent.all("csm_list_contracts", account_id=holder["id"], state="active"):
            if _covers(agent, contract, asset, inherited=steps > 0):
                for each in agent.all("csm_list_entitlements", contract_id=contract["id"], active=True):
                    if each["product_id"] in (None, asset["product_id"]):
                        height = -TIERS.index(each["tier"])
                        candidates.append(
                            ((height, steps) if agent.policy.cover_order == "tier" else (steps, height), each)
                        )
    for _, each in sorted(candidates, key=lambda candidate: candidate[0]):
        cap = each["monthly_cap"]
        if not cap or agent.call("csm_get_entitlement_usage", entitlement_id=each["id"])["used"] < cap:
            return each
    return None


def placing(agent: Agent, account: Row, asset: Row, priority: str) -> Row:
    """The arguments that rate, cover and route a technical case. Those that are to be empty are None."""
    entitlement = best_entitlement(agent, account, asset)
    return {
        "priority": rated(agent, account, priority),
        "entitlement_id": entitlement["id"] if entitlement else None,
        "billable": not entitlement and not under_warranty(agent, asset),
        "group_id": group_for(agent, "technical", asset["product_id"]),
    }


def rated(agent: Agent, account: Row, priority: str) -> str:
    return max(priority, agent.policy.key_priority, key=PRIORITIES.index) if account["key_account"] else priority


def may_reopen(agent: Agent, case: Row) -> bool:
    return case["state"] == "resolved" and clock.shift(case["resolved_at"], days=agent.policy.reopen_days) >= agent.now


def comments(agent: Agent, case_id: str) -> list[Row]:
    """Oldest first."""
    return sorted(agent.all("csm_list_notes", case_id=case_id, kind="comment"), key=lambda note: note["created_at"])


def notify(agent: Agent, recipient_id: str, record_id: str, subject: str) -> None:
    """Nobody is told twice about one record, and the actor is not told at all."""
    about = {"recipient_id": recipient_id, "record_id": record_id}
    told = any(call.tool == "csm_send_notification" and about.items() <= call.arguments.items() for call in agent.made)
    if recipient_id != agent.me and not told:
        agent.call("csm_send_notification", **about, subject=subject, body=f"{subject} See {record_id} for more.")


def alert_if_due(agent: Agent, case: Row) -> None:
    """Send the alert for a case that has just been taken in or raised, if its priority calls for one."""
    if PRIORITIES.index(case["priority"]) >= PRIORITIES.index(agent.policy.alert_priority):
        if agent.policy.alert_contact == "group_manager":
            contact = manager_of(agent, case["group_id"])
        else:
            contact = responsible(agent, case["account_id"], agent.policy.alert_contact)
        notify(agent, contact, case["id"], f"{case['id']} is of {case['priority']} priority.")


def align_slas(agent: Agent, case: Row) -> None:
    """Cancel, start, pause and resume SLAs as an open case, as it is now, calls for. Leave any comment first."""
    live = {sla["kind"]: sla for sla in agent.all("csm_list_slas", case_id=case["id"]) if sla["stage"] in LIVE_SLA}
    due = {}
    if case["entitlement_id"]:
        tier = agent.call("csm_get_entitlement", entitlement_id=case["entitlement_id"])["tier"]
        found = agent.all("csm_list_sla_definitions", priority=case["priority"], tier=tier, active=True)
        due = {each["kind"]: each for each in found if each["kind"] == "resolution" or not case["responded_at"]}
    for kind in SLA_KINDS:
        sla, definition = live.get(kind), due.get(kind)
        if sla and sla["definition_id"] != (definition and definition["id"]):
            agent.call("csm_cancel_sla", sla_id=sla["id"])
            sla = None
        if definition:
            sla = sla or agent.call("csm_start_sla", case_id=case["id"], definition_id=definition["id"])
            pauses = definition["pauses"] and case["state"] == "awaiting_info"
            if pauses != (sla["stage"] == "paused"):
                agent.call("csm_pause_sla" if pauses else "csm_resume_sla", sla_id=sla["id"])


def set_priority(agent: Agent, case: Row, priority: str) -> Row:
    """Change the priority, if it differs, and do all that follows."""
    if priority == case["priority"]:
        return case
    after = agent.call("csm_update_case", case_id=case["id"], priority=priority)
    align_slas(agent, after)
    if PRIORITIES.index(priority) > PRIORITIES.index(case["priority"]):
        alert_if_due(agent, after)
    return after


def ground_for_escalating(agent: Agent, case: Row) -> str | None:
    if agent.all("csm_list_slas", case_id=case["id"], overdue=True):
        return "sla_breach"
    if case["reopen_count"] >= agent.policy.escalate_reopens:
        return "reopened"
    since = clock.shift(agent.now, days=-agent.policy.escalate_idle_days)
    if case["state"] == "awaiting_info" or case["created_at"] > since:
        return None
    lately = (each for each in comments(agent, case["id"]) if each["created_at"] > since)
    return "inactivity" if all(t.contacts.owns(each["created_by_id"]) for each in lately) else None


def escalate(agent: Agent, case: Row, reason: str) -> None:
    owner_id = manager_of(agent, case["group_id"])
    justification = "The customer has waited too long."
    agent.call("csm_escalate_case", case_id=case["id"], reason=reason, justification=justification, owner_id=owner_id)
    notify(agent, owner_id, case["id"], f"{case['id']} has been escalated to you.")
    set_priority(agent, case, max(case["priority"], "high", key=PRIORITIES.index))


def make_child(agent: Agent, case_id: str, parent_id: str) -> None:
    agent.call("csm_update_case", case_id=case_id, parent_id=parent_id)
    agent.call("csm_add_comment", case_id=case_id, text="This is a known fault, and we are working on it.")


def approvals_due(agent: Agent, credit: Row, group_id: str) -> list[str]:
    """Who is to be asked today for a credit on a case of that group."""
    due = []
    if credit["amount_cents"] > agent.policy.manager_limit_cents:
        due.append(manager_of(agent, group_id))
    if credit["amount_cents"] > agent.policy.head_limit_cents:
        due.append(agent.one("csm_list_departments", lambda each: each["name"] == DEPARTMENT)["head_id"])
    return list(approvers(agent, due, credit["created_by_id"]))


def give_credit(agent: Agent, case: Row, kind: str, amount_cents: int) -> None:
    """Create a credit, and ask for its approvals or issue it."""
    reason = "Resolved late." if kind == "sla_breach" else "A gesture of goodwill."
    credit = agent.call("csm_create_credit", case_id=case["id"], kind=kind, amount_cents=amount_cents, reason=reason)
    due = approvals_due(agent, credit, case["group_id"])
    for approver_id in due:
        agent.call("csm_request_approval", credit_id=credit["id"], approver_id=approver_id)
    if not due:
        issue_credit(agent, credit)


def issue_credit(agent: Agent, credit: Row) -> None:
    agent.call("csm_issue_credit", credit_id=credit["id"])
    notify(agent, primary_contact(agent, credit["account_id"])["id"], credit["case_id"], "We have issued you a credit.")


def _covers(agent: Agent, contract: Row, asset: Row, *, inherited: bool) -> bool:
    if not contract["starts_on"] <= agent.today <= contract["ends_on"]:
        return False
    if inherited and not contract["covers_subsidiaries"]:
        return False
    return not contract["listed_assets_only"] or bool(
        agent.all("csm_list_covered_assets", contract_id=contract["id"], asset_id=asset["id"])
    )
