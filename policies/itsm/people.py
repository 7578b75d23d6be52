"""Rules for who is given work and access."""

from workfloor.policies.company import checks, duties
from workfloor.policies.itsm.common import ItsmCase
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import assigned_role, is_member
from workfloor.shared_state.company.tables import group_members, groups, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import OPEN_CHANGE, OPEN_INCIDENT, OPEN_PROBLEM

chapter = Chapter[ItsmValues](
    "People and groups",
    "IT staff are the people with the agent, manager or admin role. A person is away up to and including their "
    "away_until day.\n\n"
    "A ticket's summary, description and category stay as they were written unless you are asked to change them; new "
    "facts go in a note. Do not assign, hold, resolve or link a ticket unless the request or a rule calls for it. "
    "You may always leave a few comments or work notes on a ticket that you are asked to work on, and notify its "
    "caller, assignee, author or approvers, the person it is for, or the requester. Notify nobody else unless the "
    "request or a rule says so. No rule asks you to notify yourself.",
)

_OPEN = {t.incidents: OPEN_INCIDENT, t.problems: OPEN_PROBLEM, t.changes: OPEN_CHANGE, t.tasks: ("open",)}


assign_to_someone_at_work = chapter.rule(
    tuple(_OPEN),
    "An incident, problem, change or task is assigned only to a member of its group who has not left and is not away.",
)(checks.assign_to_someone_at_work)


@chapter.rule(
    t.on_call_shifts, "An on-call shift goes only to a member of its group who is not away on the day it starts."
)
def on_call_is_a_member(case: ItsmCase, change: Change) -> str | None:
    shift = change.row
    if not change.changed("user_id", "starts_at"):
        return None
    if not is_member(case.state, shift["user_id"], shift["group_id"]):
        return f"{shift['user_id']} is not in {shift['group_id']}."
    away_until = case.state.get(users, shift["user_id"])["away_until"]
    return f"{shift['user_id']} is away until {away_until}." if (away_until or "") >= shift["starts_at"][:10] else None


no_contractors_in_restricted_groups = chapter.rule(
    group_members, "A contractor is never made a member of a restricted group."
)(checks.no_contractors_in_restricted_groups)


@chapter.follow_up(
    group_members, "Someone who joins a support group is IT staff. If they are not yet, they get the agent role."
)
def support_groups_hold_staff(case: ItsmCase, change: Change) -> str | None:
    member = change.row
    supports = change.created and case.state.get(groups, member["group_id"])["kind"] == "support"
    if supports and not assigned_role(case.state, member["user_id"], "itsm"):
        return f"{member['user_id']} has the employee role."
    return None


@chapter.follow_up(
    group_members,
    "Someone who is removed from a group keeps none of its open incidents, problems, changes or tasks, and none of its "
    "on-call shifts that have not ended. Unless you are told who takes them, they go to the group's manager.",
)
def hand_over_on_leaving_a_group(case: ItsmCase, change: Change) -> str | None:
    user_id, group_id = change.row["user_id"], change.row["group_id"]
    if not change.deleted or is_member(case.state, user_id, group_id):
        return None
    kept = duties.work_kept(case.state, _OPEN, user_id, group_id)
    shifts = case.state.find(t.on_call_shifts, user_id=user_id, group_id=group_id)
    kept += [shift for shift in shifts if shift["ends_at"] > case.state.now]
    return f"{user_id} still has {ids(kept)}." if kept else None


@chapter.follow_up(
    users,
    "On deactivating a user, remove them from every group, release their licence seats, take their devices back into "
    "stock, and cancel the open requests that are for them.",
)
def clear_up_after_a_leaver(case: ItsmCase, change: Change) -> str | None:
    if change.created or not change.became("active", False):
        return None
    left = [
        *case.state.find(group_members, user_id=change.id),
        *case.state.find(t.licence_seats, user_id=change.id),
        *case.state.find(t.cis, holder_id=change.id),
        *(each for each in case.state.find(t.requests, requested_for_id=change.id) if each["state"] == "open"),
    ]
    return f"{change.id} still has {ids(left)}." if left else None
