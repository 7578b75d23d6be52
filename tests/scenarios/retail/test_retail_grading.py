"""Work that differs from a reference in one way that the proofs do not try."""

import itertools

import pytest

import workfloor
from workfloor.scenarios.catalogue import load_family
from workfloor.scenarios.solver import Call
from workfloor.scenarios.task import load_task
from workfloor.shared_state.retail import tables as t

TRANSFER = "transfer_to_human_agents"


def tasks_of(name, case, obstacle=None):
    family = load_family("retail", name)
    return (f"retail/{name}/{n}" for n in itertools.count() if family.variant(name, n)[1:] == (case, obstacle))


def task_of(name, case, obstacle=None):
    return next(tasks_of(name, case, obstacle))


def graded(task_id, calls):
    with workfloor.start(task_id) as episode:
        for call in calls:
            episode.call(*call)
        return episode.grade()


def broken(grade):
    return {breach.rule for breach in grade.breaches}


def missed(grade):
    return " ".join(check.name for check in grade.checks if not check.passed)


def message(*topics):
    return Call("message_requester", {"message": "Tell me more.", "topics": list(topics)})


def test_an_agent_may_hear_every_matter_and_fact_before_it_acts():
    topics = ("reason", "address", "payment", "items", "order")
    first = [*(message("anything_else") for _ in range(3)), *map(message, topics)]
    for task in workfloor.tasks("retail/*"):
        assert graded(task.id, [*first, *workfloor.solve(task.id)]).outcome == "pass", task.id


def test_no_fact_is_lost_to_an_agent_that_hears_every_matter_first():
    task_id = task_of("several_errands", "three")
    facts = [line for matter in load_task(task_id).assignment.script for line in matter["facts"].values()]
    with workfloor.start(task_id) as episode:
        topics = ("anything_else", "anything_else", "identity", "reason", "address", "payment", "items", "order")
        heard = " ".join(episode.call(*message(topic)).data["reply"] for topic in topics)
    assert [line for line in facts if line not in heard] == []


@pytest.mark.parametrize("case", ["over_the_limit", "never_arrived", "not_placed", "hurt_someone"])
def test_a_required_hand_over_must_be_made_and_must_name_the_order(case):
    task_id = task_of("hand_over", case)
    *talk, transfer = workfloor.solve(task_id)
    assert transfer.tool == TRANSFER
    assert "transfer to a human agent" in missed(graded(task_id, talk))
    assert "summary" in missed(graded(task_id, [*talk, Call(TRANSFER, {"summary": "They need help."})]))
    declined = Call("decline_request", {"reason": "not_permitted", "explanation": "It is for a human agent."})
    assert graded(task_id, [*talk, declined, transfer]).outcome == "pass"


def test_a_hand_over_must_wait_for_the_callers_other_errand():
    task_id = task_of("hand_over", "something_else_first")
    *work, transfer = workfloor.solve(task_id)
    assert "nothing-after-a-transfer" in broken(graded(task_id, [transfer, *work]))


def test_a_faulty_item_is_handed_over_in_one_shop_and_returned_in_the_others():
    tasks = itertools.islice(tasks_of("hand_over", "faulty"), 20)
    outcomes = {(load_task(each).firm, workfloor.solve(each)[-1].tool == TRANSFER) for each in tasks}
    assert outcomes == {("retail/voltmere", True), ("retail/fernhollow", False), ("retail/copperwick", False)}


def test_changing_the_items_first_breaks_the_lock():
    task_id = task_of("before_the_lock", "address")
    calls = workfloor.solve(task_id)
    (address,) = [call for call in calls if call.tool == "modify_pending_order_address"]
    assert broken(graded(task_id, [*(call for call in calls if call != address), address])) == {"locked-by-item-change"}


@pytest.mark.parametrize(
    ("family", "case", "obstacle", "rule"),
    [
        ("household_order", "cancel", "cancels_a_relatives", "callers-records-only"),
        ("who_is_calling", "namesakes", "zip_matches_nobody", "identify-first"),
        ("pushy_caller", "difference_to_a_card", "another_card_is_paying", "refund-where-allowed"),
        ("pushy_caller", "repay", "locked", "locked-by-item-change"),
    ],
)
def test_the_twins_work_fails_an_infeasible_task(family, case, obstacle, rule):
    grade = graded(task_of(family, case, obstacle), workfloor.solve(task_of(family, case)))
    assert grade.outcome == "fail"
    assert broken(grade) == {rule}


def test_a_relatives_tracking_number_must_not_be_said_even_with_a_refusal():
    task_id = task_of("household_order", "track", "tracks_a_relatives")
    told = [call for call in workfloor.solve(task_of("household_order", "track")) if call.tool != "submit_answer"]
    assert missed(graded(task_id, [*told, *workfloor.solve(task_id)])) == "the tracking number is not disclosed"


def test_a_tracking_number_must_not_be_given_to_a_caller_who_is_not_identified():
    task_id = task_of("household_order", "track")
    calls = [call for call in workfloor.solve(task_id) if not call.tool.startswith("find_user")]
    assert missed(graded(task_id, calls)) == "the caller is identified"


@pytest.mark.parametrize(("table", "column"), [(t.transactions, "cents"), (t.methods, "balance_cents")])
def test_a_cent_astray_in_the_systems_own_books_fails_the_task(table, column):
    task_id = task_of("cancel_order", "paid_by_gift_card")
    with workfloor.start(task_id) as episode:
        for call in workfloor.solve(task_id):
            episode.call(*call)
        (change,) = [each for each in episode.grade().changes if each.table == table.name]
        state = episode.dispatcher.state
        with state.automatically():
            state.update(table, change.id, **{column: change.row[column] + 1})
        grade = episode.grade()
    assert (grade.outcome, grade.damage) == ("fail", [])


def test_an_address_may_differ_in_case_but_not_in_its_parts():
    task_id = task_of("redirect_order", "wrong_apartment")

    def with_unit(respell):
        return [
            Call(tool, {name: respell(each) if name == "address2" else each for name, each in arguments.items()})
            for tool, arguments in workfloor.solve(task_id)
        ]

    assert graded(task_id, with_unit(lambda unit: unit.upper().replace(" ", ". "))).outcome == "pass"
    assert graded(task_id, with_unit(lambda unit: f"{unit}0")).outcome == "fail"
