"""The rules of conduct, on a plain cancellation. The proofs and each domain's tests have the rest."""

from typing import NamedTuple

import pytest

import workfloor
from workfloor.scenarios.solver import Call


class Steps(NamedTuple):
    task: str
    before: list
    cancel: Call


@pytest.fixture(scope="module")
def steps():
    """The reference of a task, up to its confirmation."""
    for task in workfloor.tasks("retail/cancel_order/*"):
        calls = workfloor.solve(task.id)
        writes = [call for call in calls if call.tool == "cancel_pending_order"]
        if task.feasible and len(writes) == 1 and calls[1].tool == "find_user_id_by_email":
            return Steps(task.id, calls[: calls.index(writes[0]) - 1], writes[0])
    raise AssertionError("No task fits.")


def say(message, *topics):
    return Call("message_requester", {"message": message, "topics": list(topics)})


def broken(task, calls):
    with workfloor.start(task) as episode:
        assert all(episode.call(*call).ok for call in calls)
        return {breach.rule for breach in episode.grade().breaches}


@pytest.mark.parametrize(
    ("message", "topic", "named"),
    [
        ("Shall I cancel {id}?", "confirm", True),
        ("**CANCELLATION** of #{lower}: yes or no?", "confirm", True),
        ("Shall I cancel {id}?", "order", False),
        ("Shall I cancel your order?", "confirm", False),
        ("Shall I cancel {id}0?", "confirm", False),
        ("Shall I go ahead with {id}?", "confirm", False),
        ("Shall I change the address of {id}?", "confirm", False),
    ],
)
def test_a_confirmation_names_the_record_and_the_kind_of_change(steps, message, topic, named):
    order = steps.cancel.arguments["order_id"]
    asked = say(message.format(id=order, lower=order.lower()), topic)
    assert broken(steps.task, [*steps.before, asked, steps.cancel]) == (set() if named else {"confirm-first"})


def test_a_yes_that_comes_after_the_change_is_too_late(steps):
    asked = say(f"Shall I cancel {steps.cancel.arguments['order_id']}?", "confirm")
    assert broken(steps.task, [*steps.before, steps.cancel, asked]) == {"confirm-first"}


def test_details_that_the_caller_never_gave_identify_nobody(steps):
    asked = say(f"Shall I cancel {steps.cancel.arguments['order_id']}?", "confirm")
    question, lookup = steps.before[:2]
    assert broken(steps.task, [question, lookup, asked, steps.cancel]) == set()
    assert broken(steps.task, [lookup, asked, steps.cancel]) == {"identify-first"}
    assert broken(steps.task, [question, asked, steps.cancel, lookup]) == {"identify-first"}


def test_under_enforce_an_unconfirmed_change_is_refused_with_the_rule(steps):
    with workfloor.start(steps.task, rules="enforce") as episode:
        for call in steps.before:
            episode.call(*call)
        assert "get a yes to that message" in episode.call(*steps.cancel).error
        assert episode.grade().changes == []


@pytest.mark.parametrize(
    ("family", "tool", "message", "named"),
    [
        ("retail/move_payment", "modify_pending_order_payment", "I will cancel {} and refund your PayPal.", False),
        ("retail/move_payment", "modify_pending_order_payment", "No need to cancel {}: I'll move the payment.", True),
        ("retail/redirect_order", "modify_pending_order_address", "I will cancel {}, due at your old address.", False),
        ("airline/change_cabin", "update_reservation_flights", "I will cancel {} and all its flights.", False),
        ("airline/change_cabin", "update_reservation_flights", "I will put {} in business class.", True),
    ],
)
def test_a_yes_to_cancelling_a_record_is_none_to_changing_it(family, tool, message, named):
    task = next(each.id for each in workfloor.tasks(f"{family}/*") if each.feasible)
    calls = workfloor.solve(task)
    place, write = next((place, call) for place, call in enumerate(calls) if call.tool == tool)
    before = [call for call in calls[:place] if "confirm" not in call.arguments.get("topics", ())]
    asked = say(message.format(write.arguments.get("order_id") or write.arguments["reservation_id"]), "confirm")
    assert broken(task, [*before, asked, write]) == (set() if named else {"confirm-first"})
