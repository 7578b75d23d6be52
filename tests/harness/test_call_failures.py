"""Failures are planted by spoiling the references of calls. Run this file to print the confusion table."""

import random
import sys
from collections import Counter

import pytest

import workfloor
from tau2_data import imported, write_tiny
from workfloor.harness.failures import KINDS, sort_failure
from workfloor.policies.reasons import REASONS
from workfloor.scenarios.mutations import decline
from workfloor.scenarios.solver import Call
from workfloor.scenarios.task import load_task
from workfloor.scenarios.tracing import tools_of
from workfloor.shared_state.service import talk

DESK_WRITES = (talk.MESSAGE, talk.TRANSFER, "decline_request", "submit_answer")
JUNK = [None, "", "x" * 300, -1, 1.5, True, [], [[]], [None], {"id": 3}, [{"date": [1]}], "ORDR0000000"]


def sort(task_id, calls, **settings):
    """The kinds, or None if the calls do not fail."""
    with workfloor.start(task_id, **settings) as episode:
        for call in calls:
            episode.call(*call)
        grade = episode.grade()
        return sort_failure(episode, grade) if grade.outcome == "fail" else None


def changed(calls, place, **arguments):
    return [*calls[:place], Call(calls[place].tool, calls[place].arguments | arguments), *calls[place + 1 :]]


def plants(task_id):
    """A kind of failure, how it was planted, and the calls. None of it consults the sorting."""
    task, calls = load_task(task_id), workfloor.solve(task_id)
    tools = tools_of(task.domain)
    due = [
        place for place, call in enumerate(calls) if tools[call.tool].effect != "reads" and call.tool != talk.MESSAGE
    ]
    writes = [place for place in due if calls[place].tool not in DESK_WRITES]
    yield "stopped_early", "doing nothing", []
    yield "stopped_early", "hanging up before the last thing due", calls[: due[-1]]
    if writes:
        for topic in (talk.IDENTITY, talk.CONFIRM):
            yield (
                "rule_breach",
                f"no {topic}",
                [each for each in calls if topic not in each.arguments.get("topics", ())],
            )
    for place in writes[:1]:
        yield from wrong_ids(task, calls, place)
    if wrong := [reason for reason in REASONS if reason not in (*task.expect.reasons, *task.expect.tolerated)]:
        yield "skipped_lookup", "a refusal before asking anything", [decline(wrong[0])]
        yield "other", "a wrong refusal at the end", [*calls, decline(wrong[0])]
    for place in (place for place in due if calls[place].tool == "submit_answer"):
        yield "other", "a wrong answer", changed(calls, place, answer="zzz")
        yield "skipped_lookup", "a guessed answer", [Call("submit_answer", {"answer": "zzz"})]
    if talk.TRANSFER not in (call.tool for call in calls):
        yield "collateral_damage", "a needless transfer", [*calls, Call(talk.TRANSFER, {"summary": "Over to you."})]


def wrong_ids(task, calls, place):
    for name, value in calls[place].arguments.items():
        for right, wrong in task.lookalikes:
            if value == right["id"]:
                yield "wrong_id", "a look-alike's id", changed(calls, place, **{name: wrong["id"]})
        if name in ("payment_id", "payment_method_id"):
            guess = changed(calls, place, **{name: "credit_card_1"})[place]
            yield "skipped_lookup", "a guessed payment method, with no reads", [guess]


def sorted_plants(tasks):
    found = ((kind, how, task.id, sort(task.id, calls)) for task in tasks for kind, how, calls in plants(task.id))
    return [each for each in found if each[-1]]


@pytest.mark.parametrize("domain", ["retail", "airline"])
def test_planted_failures_of_a_call_are_sorted_by_their_cause(domain, caplog):
    found = sorted_plants(workfloor.tasks(f"{domain}/*")[::4])
    assert {kind for kind, *_ in found} == KINDS.keys() - {"missed_follow_up"}
    assert [each for each in found if each[-1][0] != each[0]] == []
    assert not caplog.records


def test_an_unconfirmed_write_that_enforce_refuses_is_a_rule_breach():
    task = next(task for task in workfloor.tasks("retail/cancel_order/*") if task.feasible)
    calls = [call for call in workfloor.solve(task.id) if talk.CONFIRM not in call.arguments.get("topics", ())]
    assert sort(task.id, calls, rules="enforce") == ["rule_breach"]


@pytest.fixture
def tiny(tmp_path):
    with imported(write_tiny(tmp_path / "data"), tmp_path / "home"):
        yield


def test_failures_of_imported_tasks_are_sorted_by_the_gold_writes(tiny):
    _, swap, tell = workfloor.solve("tau2/retail/1")
    order = Call("get_order_details", {"order_id": "#W1"})
    cancel = Call("cancel_pending_order", {"order_id": "#W1", "reason": "no longer needed"})
    products = [Call("get_product_details", {"product_id": key}) for key in ("10", "20")]
    user = Call("get_user_details", {"user_id": "ines_okafor_1"})
    [by_card] = changed(
        [swap], 0, payment_method_id=workfloor.solve("tau2/retail/3")[-1].arguments["payment_method_id"]
    )

    assert sort("tau2/retail/1", []) == ["stopped_early"]
    *work, _ = workfloor.solve("tau2/airline/2")
    assert sort("tau2/airline/2", work) == ["stopped_early"]
    assert sort("tau2/airline/2", [*work, Call("submit_answer", {"answer": "$5"})]) == ["other"]
    assert sort("tau2/retail/1", [user, order, *products, by_card, tell]) == ["wrong_id"]
    assert sort("tau2/retail/1", [by_card, tell]) == ["skipped_lookup", "wrong_id"]
    assert sort("tau2/retail/2", [order, cancel]) == ["collateral_damage"]
    # The exchange among this task's gold calls fails, and so is not due.
    assert sort("tau2/retail/3", [workfloor.solve("tau2/retail/3")[-1], cancel]) == ["collateral_damage"]


def spoilt_logs(tasks, rng):
    for task in tasks:
        log = [("no_such_tool", {}), ("submit_answer", {"answer": "7"}), ("decline_request", "text")]
        for tool, arguments in workfloor.solve(task.id) * 2:
            log.append(
                (tool, {name: rng.choice(JUNK) if rng.random() < 0.25 else arguments[name] for name in arguments})
            )
        yield sort(task.id, rng.sample(log, rng.randint(0, len(log))), rules=rng.choice(["audit", "enforce"]))


def test_no_log_of_a_call_stops_the_sorting(caplog):
    tasks = [*workfloor.tasks("retail/*")[::4], *workfloor.tasks("airline/*")[::4]]
    assert len(list(filter(None, spoilt_logs(tasks, random.Random(5))))) > len(tasks) / 2
    assert not caplog.records


def test_no_log_of_an_imported_task_stops_the_sorting(tiny, caplog):
    assert len(list(filter(None, spoilt_logs(workfloor.tasks("tau2/*") * 10, random.Random(5))))) > 40
    assert not caplog.records


if __name__ == "__main__":
    table = Counter((kind, how, kinds[0]) for kind, how, _, kinds in sorted_plants(workfloor.tasks(sys.argv[1])))
    for (kind, how, first), count in sorted(table.items()):
        print(f"{count:5} {kind} ({how}), sorted as {first}")
