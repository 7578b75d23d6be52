"""Who may ask for what, and rules for who is given work."""

from workfloor.policies.company import checks, duties
from workfloor.policies.csm.common import Hearing
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import group_named
from workfloor.shared_state.company.tables import group_members, role_assignments
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import may_report_for
from workfloor.shared_state.csm.vocabulary import BILLING_DESK, FIELD_SUPPORT, FRONT_LINE, OPEN_CASE, RELATIONS

chapter = Chapter[CsmValues](
    "People, and who may ask for what",
    "Staff are those with the agent, manager or admin role. An account's admins are its active admin contacts and "
    "those of the accounts above it. Where an account has nobody for a team responsibility, the nearest account above "
    "it supplies them. A person is away up to and including their away_until day.\n\n"
    "Whatever your role allows, check who is asking. A contact may ask about their own account, and have their own "
    "cases worked on. Among contacts, only an account's admins may have another contact's case changed or credited, or "
    "its contacts or assets changed or moved, or ask about it from another account. Goodwill and renewals are for its "
    "admins or its account manager to ask; a new subsidiary or another parent, for its account manager alone; its "
    "credit hold, for its billing specialist. Only a person's line manager or department head may have their role "
    "taken away. Staff may ask for anything else. If only a part of a request is allowed, do that part and decline "
    "the rest.\n\n"
    "Change only what the request or this handbook calls for: new facts go in a note, and nobody is assigned unasked. "
    "Within the rules, you may always leave a few comments or work notes on a case that you are asked to work on, and "
    "send a notification about such a case or account to the requester, the case's contact, assignee, group manager or "
    "approvers, or the account's team or primary contact. Notify nobody else unasked. No rule asks you to notify "
    "yourself.",
)

_OPEN = {t.cases: OPEN_CASE, t.tasks: ("open",)}

assign_to_someone_at_work = chapter.rule(
    tuple(_OPEN), "A case or task is assigned only to a member of its group who has not left and is not away."
)(checks.assign_to_someone_at_work)


@chapter.rule(
    (t.cases, t.watchers, t.notifications, t.interactions),
    "Only an account's own contacts, its admins and the contacts of its current partners may be the contact or a "
    "watcher of its cases, be notified about them, or have an interaction linked to one.",
)
def keep_accounts_apart(hearing: Hearing, change: Change) -> str | None:
    person, record = {
        t.cases.name: ("contact_id", "account_id"),
        t.notifications.name: ("recipient_id", "record_id"),
    }.get(change.table, ("contact_id", "case_id"))
    state, person_id, record_id = hearing.state, change.row[person], change.row[record]
    if not (change.changed(person, record) and record_id and t.contacts.owns(person_id)):
        return None
    account_id = state.get(t.cases, record_id)["account_id"] if t.cases.owns(record_id) else record_id
    if not may_report_for(state, state.get(t.contacts, person_id), account_id, state.today):
        return f"{person_id} cannot act for {account_id}."
    return None


@chapter.rule(
    group_members, "Someone leaves a group only after its open cases, tasks and booked visits have gone to others."
)
def hand_over_before_leaving(hearing: Hearing, change: Change) -> str | None:
    if not change.deleted:
        return None
    state, user_id, group_id = hearing.state, change.row["user_id"], change.row["group_id"]
    kept = duties.work_kept(state, _OPEN, user_id, group_id)
    if group_id == group_named(state, FIELD_SUPPORT)["id"]:
        kept += state.find(t.visits, technician_id=user_id, state="booked")
    return f"{user_id} still has {ids(kept)}." if kept else None


@chapter.rule(
    role_assignments,
    "Someone loses their staff role only after leaving every account team, and every group that works cases or visits.",
)
def role_goes_last(hearing: Hearing, change: Change) -> str | None:
    if not change.deleted or change.row["server"] != "csm":
        return None
    state, user_id = hearing.state, change.row["user_id"]
    ours = {group_named(state, name)["id"] for name in (FRONT_LINE, BILLING_DESK, RELATIONS, FIELD_SUPPORT)}
    ours |= {product["support_group_id"] for product in state.find(t.products)}
    places = [each["group_id"] for each in state.find(group_members, user_id=user_id) if each["group_id"] in ours]
    places += [each["account_id"] for each in state.find(t.team_members, user_id=user_id)]
    return f"{user_id} is still with {', '.join(places)}." if places else None
