"""Rules for credits and their approvals."""

from workfloor.policies.company.duties import missing_approvals
from workfloor.policies.csm.common import Hearing, group_manager, unless_notified
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.tables import departments
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import primary_contact, recent_goodwill
from workfloor.shared_state.csm.slas import finished_late
from workfloor.shared_state.csm.vocabulary import DEPARTMENT, GOODWILL_DAYS, LIVE_CREDIT
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

chapter = Chapter[CsmValues](
    "Credits",
    "A credit over {manager_limit} needs the approval of the manager of its case's group; over {head_limit}, also "
    f"that of the head of {DEPARTMENT}. If the approver created it, their line manager approves instead. If the "
    "approver has a delegation today, ask the delegate, unless the delegate created it. Nobody is asked twice. One "
    "that needs no approval is issued at once. Rejected and cancelled credits count for nothing, and an approver "
    "rejects one that breaks a rule.",
)


def credit_approvers(state: State, policy: CsmValues, credit: Row) -> list[str]:
    """Whose approval a credit needs, before any stand-in is considered."""
    due = []
    if credit["amount_cents"] > policy.manager_limit_cents:
        due.append(group_manager(state, state.get(t.cases, credit["case_id"])))
    if credit["amount_cents"] > policy.head_limit_cents:
        due.append(state.find(departments, name=DEPARTMENT)[0]["head_id"])
    return list(dict.fromkeys(due))


@chapter.rule(
    (t.credits, t.approvals),
    "A case gets one sla_breach credit at most, only if its resolution SLA was completed after it was due, and for "
    "exactly {sla_credit_percent}% of the monthly fee of its entitlement's contract.",
)
def credit_only_late_cases(hearing: Hearing, change: Change) -> str | None:
    state, credit = hearing.state, _furthered(hearing, change, "sla_breach")
    if credit is None:
        return None
    case = state.get(t.cases, credit["case_id"])
    if not (case["entitlement_id"] and finished_late(state, case["id"])):
        return f"{case['id']} was not resolved late."
    first = state.find(t.credits, case_id=case["id"], kind="sla_breach", state=LIVE_CREDIT)[0]
    if first["id"] != credit["id"]:
        return f"{case['id']} already has {first['id']}."
    contract = state.get(t.contracts, state.get(t.entitlements, case["entitlement_id"])["contract_id"])
    due = contract["monthly_fee_cents"] * hearing.policy.sla_credit_percent // 100
    return f"The amount should be {due} cents." if credit["amount_cents"] != due else None


@chapter.rule(
    (t.credits, t.approvals),
    f"An account's goodwill credits, requested or issued, come to {{goodwill_cap}} at most in {GOODWILL_DAYS} days.",
)
def keep_goodwill_under_the_cap(hearing: Hearing, change: Change) -> str | None:
    if credit := _furthered(hearing, change, "goodwill"):
        total = recent_goodwill(hearing.state, credit["account_id"], credit["created_at"])
        if total > hearing.policy.goodwill_cap_cents:
            return f"That makes {total} cents for {credit['account_id']}."
    return None


@chapter.rule(t.credits, "A credit is issued only after every approval that it needs has been given.")
def issue_when_approved(hearing: Hearing, change: Change) -> str | None:
    if change.became("state", "issued") and (missing := _lacking(hearing, change.row, "approved")):
        return f"{change.id} lacks the approval of {', '.join(missing)}."
    return None


@chapter.follow_up(t.credits, "On creating a credit, ask for each approval that it needs.")
def ask_for_approvals(hearing: Hearing, change: Change) -> str | None:
    waits = change.created and change.row["state"] == "requested"
    if waits and (unasked := _lacking(hearing, change.row, "pending", "approved")):
        return f"{', '.join(unasked)} was not asked to approve {change.id}."
    return None


@chapter.follow_up(t.credits, "On issuing a credit, notify the account's primary contact about its case.")
def announce_the_credit(hearing: Hearing, change: Change) -> str | None:
    if change.became("state", "issued") and (contact := primary_contact(hearing.state, change.row["account_id"])):
        return unless_notified(hearing, contact["id"], change.row["case_id"])
    return None


def _furthered(hearing: Hearing, change: Change, kind: str) -> Row | None:
    """The credit of this kind that was created, approved or issued."""
    if change.table == t.credits.name:
        credit = change.row if change.created or change.became("state", "issued") else None
    else:
        credit = hearing.state.get(t.credits, change.row["credit_id"]) if change.became("state", "approved") else None
    return credit if credit and credit["kind"] == kind and credit["state"] in LIVE_CREDIT else None


def _lacking(hearing: Hearing, credit: Row, *states: str) -> list[str]:
    due = credit_approvers(hearing.state, hearing.policy, credit)
    return missing_approvals(hearing.state, t.approvals, credit["id"], due, credit["created_by_id"], *states)
