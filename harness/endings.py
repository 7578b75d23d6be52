"""The endings that τ²-bench scores 0. They hold for an imported task with a model-played customer."""

from collections.abc import Sequence
from dataclasses import replace

from workfloor.harness.attempts import LIMITS, Stop
from workfloor.scenarios.grader import Grade, Verdict
from workfloor.servers.registry import DESK, load_server
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.service import talk

MOST_STEPS = 200
MOST_FAILED_CALLS = 10

CHECK = "the conversation ends within its limits"


def counts(call: LoggedCall) -> bool:
    """τ²-bench has no desk, so of the desk's calls only a message that was heard does."""
    return call.tool not in load_server(DESK).tools or (call.tool == talk.MESSAGE and call.status == "ok")


def cut_off(calls: Sequence[LoggedCall]) -> str | None:
    """The limit that the calls reached before the customer signed off, if any.

    The opening is one step, and a call with its result or a message with its reply is two.
    """
    steps, failed = 1, 0
    for call in filter(counts, calls):
        steps += 2
        failed += call.status not in ("ok", "bug", "spent")
        if failed >= MOST_FAILED_CALLS:
            return f"{MOST_FAILED_CALLS} calls failed"
        if steps >= MOST_STEPS:
            return f"it reached {MOST_STEPS} steps"
        if any(each.ended for each in talk.exchanges([call])):
            break
    return None


def with_ending(grade: Grade, calls: Sequence[LoggedCall], stop: Stop) -> Grade:
    why = cut_off(calls)
    if why is None and stop in LIMITS and not any(each.ended for each in talk.exchanges(calls)):
        why = f"the agent ran out of {'money' if stop == 'cost' else stop} before the customer had finished"
    if why is None or grade.errors:
        return grade
    details = {**grade.details, "tau2": {**grade.details["tau2"], "order_only": False}}
    checks = [Verdict(CHECK, "guard", False, why), *grade.checks]
    return replace(grade, outcome="fail", score=0.0, checks=checks, details=details)
