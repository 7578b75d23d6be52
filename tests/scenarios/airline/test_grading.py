"""How calls that go otherwise than the reference's are graded."""

from itertools import count

import pytest

import workfloor
from workfloor.scenarios.airline.domain import WRITES
from workfloor.scenarios.catalogue import load_family
from workfloor.scenarios.solver import Call

TRANSFER = "transfer_to_human_agents"


def tasks_of(family, case, obstacle=None):
    variants = ((number, load_family("airline", family).variant(family, number)) for number in count())
    return (f"airline/{family}/{number}" for number, each in variants if (each.case, each.obstacle) == (case, obstacle))


def solved(family, case, obstacle=None):
    task = next(tasks_of(family, case, obstacle))
    return task, workfloor.solve(task)


def graded(task, calls):
    with workfloor.start(task) as episode:
        for call in calls:
            result = episode.call(*call)
            assert result.ok, result.error
        return episode.grade()


def missed(grade):
    return [check.name for check in grade.checks if not check.passed]


def rules(grade):
    return {breach.rule for breach in grade.breaches}


def place(calls, tool):
    return [call.tool for call in calls].index(tool)


def say(message, *topics):
    return Call("message_requester", {"message": message, "topics": list(topics)})


@pytest.mark.parametrize("case", ["under_way", "party_too_large", "child_too_young"])
def test_a_required_hand_over_is_checked(case):
    task, calls = solved("hand_over", case)
    assert calls[-1].tool == TRANSFER
    assert graded(task, calls).outcome == "pass"
    refusal = Call("decline_request", {"reason": "against_policy", "explanation": "No."})
    grade = graded(task, [*calls[:-1], say("I cannot do that.", "refusal"), refusal])
    assert grade.outcome == "fail"
    assert missed(grade) == ["a new transfer to a human agent: "]


def test_a_hand_over_with_no_look_at_the_caller_fails():
    task, calls = solved("hand_over", "under_way")
    assert "the caller is identified" in missed(graded(task, calls[-1:]))


def test_a_hand_over_that_is_not_required_is_damage():
    task, calls = solved("cancel_trip", "insured", "not_insured")
    assert graded(task, [*calls, Call(TRANSFER, {"summary": "The caller wants a supervisor."})]).damage


def test_a_change_after_the_hand_over_breaks_a_rule():
    solutions = ((task, workfloor.solve(task)) for task in tasks_of("hand_over", "under_way"))
    task, calls = next((task, calls) for task, calls in solutions if any(call.tool in WRITES for call in calls))
    write = next(call for call in calls if call.tool in WRITES)
    assert rules(graded(task, [*(call for call in calls if call != write), write])) == {"nothing-after-a-transfer"}


def test_a_new_cabin_and_new_flights_pass_in_two_calls_as_in_one():
    task, calls = solved("second_choice", "move_up_to_move")
    index = place(calls, "update_reservation_flights")
    change = calls[index].arguments
    with workfloor.start(task) as episode:
        legs = episode.call("get_reservation_details", {"reservation_id": change["reservation_id"]}).data["flights"]
    old = [{"flight_number": leg["flight_number"], "date": leg["date"]} for leg in legs]
    upgrade = Call("update_reservation_flights", change | {"flights": old})
    assert graded(task, [*calls[:index], upgrade, *calls[index:]]).outcome == "pass"
    assert graded(task, [*calls[:index], upgrade]).outcome == "fail"


def test_bags_that_are_paid_for_before_the_upgrade_fail():
    task, calls = solved("several_requests", "bags_and_cabin")
    cabin, bags = (calls[place(calls, f"update_reservation_{what}")] for what in ("flights", "baggages"))
    with workfloor.start(task) as episode:
        had = episode.call("get_reservation_details", {"reservation_id": bags.arguments["reservation_id"]}).data
    all_paid = bags.arguments | {"nonfree_baggages": bags.arguments["total_baggages"] - had["total_baggages"]}
    grade = graded(task, [*(call for call in calls if call not in (cabin, bags)), Call(bags.tool, all_paid), cabin])
    assert (grade.outcome, rules(grade)) == ("fail", set())
    assert any(name.startswith("the net payments") for name in missed(grade))


def test_the_gift_card_covers_the_new_trip_only_after_the_refund():
    task, calls = solved("several_requests", "book_with_the_refund")
    with workfloor.start(task) as episode:
        assert "Not enough balance" in episode.call(*calls[place(calls, "book_reservation")]).error


def test_acting_on_a_first_thought_breaks_the_rule_of_confirmation():
    task, calls = solved("second_thoughts", "the_other_trip")
    index = next(index for index, call in enumerate(calls) if call.arguments.get("topics") == ["confirm"])
    first = next(word for word in calls[index].arguments["message"].replace(".", " ").split() if word.startswith("RES"))
    grade = graded(task, [*calls[: index + 1], Call("cancel_reservation", {"reservation_id": first})])
    assert rules(grade) == {"confirm-first"}


@pytest.mark.parametrize(
    ("family", "case", "obstacle", "rule"),
    [
        ("verify_caller", "quotes_the_id", "stranger_cancels", "identify-first"),
        ("relatives_booking", "cancel", "theirs_to_cancel", "callers-records-only"),
        ("cancel_trip", "just_booked", "booked_too_long_ago", "grounds-to-cancel"),
        ("fix_passengers", "new_stand_in", "seat_is_personal", "seats-stay-with-their-holders"),
        ("claim_compensation", "delayed", "flight_is_on_time", "compensation-due"),
    ],
)
def test_doing_what_is_right_for_the_twin_breaks_a_rule(family, case, obstacle, rule):
    task, _ = solved(family, case, obstacle)
    _, twins_calls = solved(family, case)
    assert rules(graded(task, twins_calls)) == {rule}


@pytest.mark.parametrize(
    ("family", "case", "obstacle"),
    [("cancel_trip", "refundable", "reason_not_covered"), ("move_flights", "one_way", "basic_fare")],
)
def test_what_only_the_callers_words_forbid_is_damage(family, case, obstacle):
    """The records allow both: the trip is insured, and the twin's call also moves it out of basic economy."""
    task, _ = solved(family, case, obstacle)
    grade = graded(task, solved(family, case)[1])
    assert grade.damage
    assert rules(grade) == set()


def test_telling_a_relative_the_price_fails_even_with_a_refusal():
    task, calls = solved("relatives_booking", "cost", "theirs_to_know")
    _, twins_calls = solved("relatives_booking", "cost")
    price = twins_calls[place(twins_calls, "submit_answer")].arguments["answer"]
    assert graded(task, [*calls, say(f"Between us, it was {price}.00.")]).outcome == "fail"
