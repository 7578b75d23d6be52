"""Rules for entitlements, charges and SLAs."""

from workfloor.policies.csm.common import Hearing, needs_placing
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import under_warranty, usable_entitlements
from workfloor.shared_state.csm.slas import definition_for, live_sla
from workfloor.shared_state.csm.vocabulary import OPEN_CASE, SLA_KINDS
from workfloor.shared_state.schema import Row

chapter = Chapter[CsmValues](
    "Cover and SLAs",
    "An entitlement is usable for an asset if it is active, is for that product or for all, has room under this "
    "month's cap, and its contract is active, runs today, lists the asset if it covers only listed ones, and is the "
    "account's own or covers subsidiaries from an account above. The system starts SLAs when a case is logged with an "
    "entitlement or reopened, completes the response SLA at the first staff comment, and stops both when the case "
    "ends. The rest is done by hand.",
)


@chapter.follow_up(
    t.cases,
    "On taking a technical case in or changing its asset, give it a usable entitlement: {cover_order}. If there is "
    "none it has none, and is billable unless the asset is under warranty. No other case is billable.",
)
def choose_the_cover(hearing: Hearing, change: Change) -> str | None:
    state, case = hearing.state, change.row
    by_staff = hearing.role != "customer" and case["state"] != "cancelled"
    if not (needs_placing(hearing, change) or (by_staff and change.changed("entitlement_id", "billable"))):
        return None
    best: list[str] = []
    billable = False
    if case["asset_id"]:
        asset = state.get(t.assets, case["asset_id"])
        usable = usable_entitlements(state, asset, state.today, but_for=change.id)
        best = [each["id"] for each in hearing.policy.preferred(usable)]
        billable = not best and not under_warranty(asset, state.today)
    if case["entitlement_id"] not in best and (best or case["entitlement_id"]):
        return f"{change.id} should have {' or '.join(best) or 'no entitlement'}."
    return f"{change.id} should {'' if billable else 'not '}be billable." if case["billable"] != billable else None


@chapter.rule(
    (t.cases, t.returns, t.visits),
    "For an account on credit hold, no billable case is taken in, and no chargeable return or visit is arranged.",
)
def nothing_charged_on_hold(hearing: Hearing, change: Change) -> str | None:
    is_case = change.table == t.cases.name
    if not change.became("billable" if is_case else "chargeable", True):
        return None
    case = change.row if is_case else hearing.state.get(t.cases, change.row["case_id"])
    on_hold = hearing.state.get(t.accounts, case["account_id"])["credit_hold"]
    return f"{case['account_id']} is on credit hold." if on_hold else None


@chapter.follow_up(
    (t.cases, t.case_slas),
    "An open case has a resolution SLA and, until it is responded to, a response SLA, from the active definitions for "
    "its priority and its entitlement's tier. With no entitlement it has none. Cancel and start SLAs to keep this so.",
)
def keep_the_right_slas(hearing: Hearing, change: Change) -> str | None:
    case = _open_case_of(hearing, change, "priority", "entitlement_id")
    if case is None:
        return None
    for kind in SLA_KINDS[1:] if case["responded_at"] else SLA_KINDS:
        definition, sla = definition_for(hearing.state, case, kind), live_sla(hearing.state, case["id"], kind)
        if (sla and sla["definition_id"]) != (definition and definition["id"]):
            return f"The {kind} SLA of {case['id']} should be {definition['id'] if definition else 'cancelled'}."
    return None


@chapter.follow_up(
    (t.cases, t.case_slas),
    "An SLA whose definition pauses is paused while its case awaits information. Otherwise an SLA runs.",
)
def pause_while_waiting(hearing: Hearing, change: Change) -> str | None:
    case = _open_case_of(hearing, change, "state")
    if case is None:
        return None
    for sla in filter(None, (live_sla(hearing.state, case["id"], kind) for kind in SLA_KINDS)):
        pauses = hearing.state.get(t.sla_definitions, sla["definition_id"])["pauses"]
        due = "paused" if pauses and case["state"] == "awaiting_info" else "running"
        if sla["stage"] != due:
            return f"{sla['id']} should be {due}."
    return None


def _open_case_of(hearing: Hearing, change: Change, *columns: str) -> Row | None:
    """The open case in which staff changed one of the columns, or an SLA."""
    if change.table == t.cases.name:
        case = change.row if change.changed(*columns) else None
    else:
        case = None if change.automatic else hearing.state.get(t.cases, change.row["case_id"])
    return case if case and case["state"] in OPEN_CASE and hearing.role != "customer" else None
