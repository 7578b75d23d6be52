"""Rules for problems."""

from workfloor.policies.itsm.common import ItsmCase, commented, released
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import open_incidents, open_tasks
from workfloor.shared_state.itsm.vocabulary import OPEN_PROBLEM
from workfloor.shared_state.schema import Row

chapter = Chapter[ItsmValues](
    "Problems",
    "A problem is open while it is investigating or a known error. A configuration item's recent incidents are those "
    "logged on it in the last {problem_window_days} days, in any state but cancelled.",
)


@chapter.rule(
    t.problems,
    "A problem is raised only for a configuration item with {problem_threshold} or more recent incidents, or with a "
    "recent major incident.",
)
def problem_needs_a_pattern(case: ItsmCase, change: Change) -> str | None:
    if change.created:
        recent = _recent_incidents(case, change.row)
        if len(recent) < case.policy.problem_threshold and not any(incident["major"] for incident in recent):
            return f"The item has {len(recent)} recent incidents, none of them major."
    return None


@chapter.rule(t.problems, "A configuration item has one open problem at most. If it has one, use that one.")
def one_open_problem(case: ItsmCase, change: Change) -> str | None:
    if change.created:
        problems = case.state.find(t.problems, ci_id=change.row["ci_id"])
        others = [each for each in problems if each["state"] in OPEN_PROBLEM and each["id"] != change.id]
        if others:
            return f"The item already has {ids(others)}."
    return None


@chapter.follow_up(
    t.problems,
    "A new problem is assigned to its item's support group, and each of the item's recent incidents that has no "
    "problem is linked to it.",
)
def link_recent_incidents(case: ItsmCase, change: Change) -> str | None:
    problem = change.row
    if not change.created or problem["state"] == "cancelled":
        return None
    if problem["group_id"] != case.state.get(t.cis, problem["ci_id"])["support_group_id"]:
        return f"{change.id} is not with its item's support group."
    unlinked = [incident for incident in _recent_incidents(case, problem) if not incident["problem_id"]]
    return f"{ids(unlinked)} should be linked to {change.id}." if unlinked else None


@chapter.follow_up(
    t.problems,
    "On recording or changing a problem's workaround, pass it on in a comment on each of its open incidents.",
)
def share_the_workaround(case: ItsmCase, change: Change) -> str | None:
    if change.changed("workaround") and change.row["workaround"]:
        untold = [each for each in open_incidents(case.state, problem_id=change.id) if not commented(case, each["id"])]
        if untold:
            return f"{ids(untold)} got no comment."
    return None


@chapter.rule(
    t.problems, "A problem is resolved only after its fix change has closed as successful and its tasks are closed."
)
def resolve_after_the_fix(case: ItsmCase, change: Change) -> str | None:
    if not change.became("state", "resolved"):
        return None
    fix_id = change.row["fix_change_id"]
    if not fix_id or case.state.get(t.changes, fix_id)["close_code"] != "successful":
        return f"{change.id} has no fix change that closed as successful."
    waiting = open_tasks(case.state, change.id)
    return f"{change.id} still has {ids(waiting)} open." if waiting else None


@chapter.follow_up(
    t.problems, "On resolving a problem, resolve as fixed each of its incidents that is on hold awaiting it."
)
def release_waiting_incidents(case: ItsmCase, change: Change) -> str | None:
    if not change.became("state", "resolved"):
        return None
    if waiting := open_incidents(case.state, problem_id=change.id, hold_reason="awaiting_problem"):
        return f"{ids(waiting)} still awaits {change.id}."
    moved = released(case, "awaiting_problem", "problem_id", change.id)
    unfixed = [incident for incident in moved if incident["resolution_code"] != "fixed"]
    return f"{ids(unfixed)} should be resolved as fixed." if unfixed else None


def _recent_incidents(case: ItsmCase, problem: Row) -> list[Row]:
    since = clock.shift(case.state.now, days=-case.policy.problem_window_days)
    logged = case.state.find(t.incidents, ci_id=problem["ci_id"])
    return [incident for incident in logged if incident["created_at"] >= since and incident["state"] != "cancelled"]
