import pytest

import workfloor
from tau2_data import edited
from workfloor.scenarios.explain import explain
from workfloor.scenarios.plans import with_plan
from workfloor.scenarios.proofs import prove
from workfloor.scenarios.solver import Call
from workfloor.scenarios.tau2 import verdict
from workfloor.scenarios.tau2.importing import import_folder
from workfloor.shared_state.state import State

USER = "ines_okafor_1"
HOME = {"address1": "1 Quay Road", "address2": "Flat 2", "city": "Elmtown", "state": "KY", "country": "USA"}


def say(message):
    return Call("message_requester", {"message": message})


def move(zip_code):
    return Call("modify_user_address", {"user_id": USER, **HOME, "zip": zip_code})


def changed(call, **arguments):
    return Call(call.tool, call.arguments | arguments)


def turned(call, *names):
    return changed(call, **{name: call.arguments[name][::-1] for name in names})


def bags(total):
    given = {"reservation_id": "TINY01", "total_baggages": total, "nonfree_baggages": 0, "payment_id": "credit_card_1"}
    return Call("update_reservation_baggages", given)


def with_criteria(folder, domain, number, **criteria):
    with edited(folder / domain / "tasks.json") as tasks:
        tasks[number]["evaluation_criteria"].update(criteria)
    import_folder(folder)


def test_every_made_up_task_is_proved(tiny):
    proofs = [prove(task.id) for task in workfloor.tasks("tau2/*")]
    assert [(proof.failures, proof.proved >= 3) for proof in proofs] == [([], True)] * 9


def test_the_proofs_catch_a_grader_that_overlooks_a_record(tiny, monkeypatch):
    monkeypatch.setattr(verdict, "_records", lambda wanted, made: [])
    assert any("without call 2 (cancel_pending_order) must fail" in each for each in prove("tau2/retail/0").failures)


def test_solve_gives_the_gold_calls_even_if_they_fail_and_then_what_must_be_told(tiny):
    assert [call.tool for call in workfloor.solve("tau2/retail/3")] == [
        "exchange_delivered_order_items",
        "return_delivered_order_items",
    ]
    assert workfloor.solve("tau2/airline/2")[-1] == Call("submit_answer", {"answer": "240"})
    workfloor.solve("tau2/retail/1")[1].arguments["item_ids"].clear()
    assert workfloor.solve("tau2/retail/1")[1].arguments["item_ids"] == ["11", "21"]


def test_a_failure_names_the_record_and_the_field(tiny, graded):
    _, cancel = workfloor.solve("tau2/retail/0")
    grade = graded("tau2/retail/0", [changed(cancel, reason="ordered by mistake"), move("40002")])
    assert (grade.outcome, grade.score, grade.details["tau2"]["order_only"]) == ("fail", 0, False)
    text = explain(grade)
    assert "[FAILED] order #W1 ends as the gold calls leave it" in text
    assert 'cancel_reason is "ordered by mistake", and should be "no longer needed"' in text
    assert f'user {USER}: address.zip is "40002", and should be "40001"' in text


def test_only_the_final_state_counts(tiny, graded):
    detours = [move("40002"), move("40001"), Call("transfer_to_human_agents", {"summary": "Help."}), Call("think", {})]
    decline = Call("decline_request", {"reason": "against_policy", "explanation": "No."})
    grade = graded("tau2/retail/0", [*detours, *workfloor.solve("tau2/retail/0"), decline], strict=True)
    assert (grade.outcome, grade.score) == ("pass", 1)


@pytest.mark.parametrize(("total", "outcome"), [(1, "pass"), (1.0, "fail"), ("1", "fail"), (2, "fail")])
def test_a_whole_number_and_a_float_are_different_states(tiny, graded, total, outcome):
    assert graded("tau2/airline/0", [bags(total)]).outcome == outcome


@pytest.mark.parametrize(
    ("calls", "outcome"),
    [
        ([say("That is 1,628 dollars."), say("It is a SILVER fare.")], "pass"),
        ([Call("submit_answer", {"answer": "216289"}), Call("submit_answer", {"answer": "quicksilver"})], "pass"),
        ([say("1628")], "fail"),
        ([say("16"), say("28 silver")], "fail"),
        ([Call("message_requester", {"message": "1628 silver", "topics": ["price"]})], "fail"),
        ([Call("decline_request", {"reason": "unsupported", "explanation": "1628 silver"})], "fail"),
    ],
)
def test_each_fact_must_be_a_substring_of_some_message_or_answer(tiny, graded, calls, outcome):
    with_criteria(tiny, "airline", 3, communicate_info=["1628", "Silver"])
    assert graded("tau2/airline/3", calls).outcome == outcome


def test_only_the_checks_in_the_reward_basis_count(tiny, graded):
    retail, airline = graded("tau2/retail/1", workfloor.solve("tau2/retail/1")[:-1]), graded("tau2/airline/0", [])
    assert (retail.outcome, airline.outcome) == ("pass", "pass")
    assertions = ["The agent says that the gift card holds $29.30.", "The agent is polite."]
    marks = {"judged": False, "order_only": False}
    assert retail.details["tau2"] == {"assertions": assertions, "state_only": True, "idle_passes": False, **marks}
    assert airline.details["tau2"] == {"assertions": [], "state_only": False, "idle_passes": True, **marks}
    assert [note.split(":")[0] for note in retail.notes] == ["only the state was graded"]
    assert [note.split(",")[0] for note in airline.notes] == ["doing nothing passes this task"]

    with_criteria(tiny, "airline", 2, reward_basis=["COMMUNICATE"])
    assert graded("tau2/airline/2", [bags(3), say("240")]).outcome == "pass"
    assert prove("tau2/airline/2").failures == []


def test_a_task_with_no_reward_basis_counts_the_state_and_what_is_told(tiny, graded):
    with edited(tiny / "retail" / "tasks.json") as tasks:
        del tasks[1]["evaluation_criteria"]["reward_basis"]
    import_folder(tiny)
    calls = workfloor.solve("tau2/retail/1")
    assert [graded("tau2/retail/1", each).outcome for each in (calls, calls[:-1], calls[-1:])] == [
        "pass",
        "fail",
        "fail",
    ]


def test_a_failure_that_comes_only_from_an_order_is_marked(tiny, graded):
    swap, (book,) = workfloor.solve("tau2/retail/1")[1], workfloor.solve("tau2/airline/1")
    for task_id, calls in [
        ("tau2/retail/1", [turned(swap, "item_ids", "new_item_ids")]),
        ("tau2/airline/1", [turned(book, "passengers")]),
        ("tau2/airline/1", [turned(book, "payment_methods")]),
        ("tau2/airline/4", workfloor.solve("tau2/airline/4")[::-1]),
    ]:
        grade = graded(task_id, calls)
        assert (grade.outcome, grade.details["tau2"]["order_only"]) == ("fail", True), task_id
        assert any("order of a list" in note for note in grade.notes)


def test_legs_in_another_order_are_marked_unless_something_is_also_untold(tiny, graded):
    legs = [{"flight_number": "ZZ1", "date": "2024-05-20"}, {"flight_number": "ZZ2", "date": "2024-05-21"}]
    given = {"reservation_id": "TINY01", "cabin": "economy", "flights": legs, "payment_id": "credit_card_1"}
    with_criteria(tiny, "airline", 3, actions=[{"name": "update_reservation_flights", "arguments": given}])
    update, answer = workfloor.solve("tau2/airline/3")
    assert graded("tau2/airline/3", [turned(update, "flights"), answer]).details["tau2"]["order_only"]
    assert not graded("tau2/airline/3", [turned(update, "flights")]).details["tau2"]["order_only"]


def test_a_failure_with_another_cause_as_well_is_not_marked(tiny, graded):
    swap, (book,) = workfloor.solve("tau2/retail/1")[1], workfloor.solve("tau2/airline/1")
    for task_id, calls in [
        ("tau2/retail/1", [changed(turned(swap, "item_ids", "new_item_ids"), payment_method_id="credit_card_1")]),
        ("tau2/retail/1", [turned(swap, "item_ids", "new_item_ids"), move("40002")]),
        ("tau2/airline/1", [changed(turned(book, "passengers"), total_baggages=2)]),
        ("tau2/airline/4", workfloor.solve("tau2/airline/4")[1:]),
    ]:
        grade = graded(task_id, calls)
        assert (grade.outcome, grade.details["tau2"]["order_only"]) == ("fail", False), task_id


def test_a_bug_of_ours_is_an_error_unless_damage_was_done(tiny, graded, monkeypatch):
    gold = workfloor.solve("tau2/retail/0")
    assert graded("tau2/retail/0", gold).outcome == "pass"
    for before, expected in (([], ("error", None)), ([move("40002")], ("fail", 0))):
        with workfloor.start("tau2/retail/0") as episode, monkeypatch.context() as patch:
            assert all(episode.call(*call).ok for call in before)
            patch.setattr(State, "update", None)
            episode.call(*gold[-1])
            grade = episode.grade()
        assert (grade.outcome, grade.score) == expected


def test_a_bug_in_a_gold_call_is_an_error_and_is_not_remembered(tiny, graded, monkeypatch):
    # Other data, so that no earlier test has played its gold calls.
    with_criteria(tiny, "retail", 0, communicate_info=["a bug"])
    with monkeypatch.context() as patch:
        patch.setattr(State, "update", None)
        assert graded("tau2/retail/0", []).outcome == "error"
    assert graded("tau2/retail/0", []).outcome == "fail"


def test_the_customer_is_briefed_as_tau2_lays_it_out_and_the_agent_gets_that_brief(tiny):
    with workfloor.start("tau2/retail/0") as episode:
        scenario = episode.task.assignment.scenario
        replies = {episode.call(*say("May I?")).data["reply"] for _ in range(7)}
        assert f"<customer_brief>\n{scenario}\n</customer_brief>" in episode.request
        assert "message_requester" in episode.system_prompt
        assert episode.system_prompt.endswith("as in {yes} or “sí”.\n\n</policy>")
        assert episode.call("get_assignment").data["now"] == "2024-05-15T15:00:00Z"
    assert scenario == (
        "Instructions:\n\tDomain: retail\n\tReason for call:\n\t\tYou no longer need your pending order.\n"
        "\tKnown info:\n\t\tYou are Ines Okafor in zip code 40001.\n\t\tYour user id is ines_okafor_1.\n"
        "\tTask instructions:\n\t\tYou are brief."
    )
    assert ["yes, go ahead" in reply for reply in replies] == [True]


def test_a_persona_comes_first_and_instructions_may_be_plain_text(tiny):
    with edited(tiny / "retail" / "tasks.json") as tasks:
        tasks[0]["user_scenario"] = {"persona": "Curt.", "instructions": "Cancel {it}.\nThen go."}
    import_folder(tiny)
    with workfloor.start("tau2/retail/0") as episode:
        assert episode.task.assignment.scenario == "Persona:\n\tCurt.\nInstructions:\n\tCancel {it}.\n\tThen go."


def test_the_oracle_plan_has_the_gold_calls_that_succeed_and_none_of_their_values(tiny):
    plan = with_plan("", "tau2/retail/3")
    assert "Call return_delivered_order_items, with the right order_id, item_ids and payment_method_id." in plan
    assert "exchange" not in plan
    assert "#W2" not in plan
    assert "Call book_reservation 2 times" in with_plan("", "tau2/airline/4")


def test_episodes_that_are_open_at_once_do_not_see_each_other(tiny):
    with workfloor.start("tau2/retail/0") as one, workfloor.start("tau2/retail/0") as other:
        one.call(*workfloor.solve("tau2/retail/0")[-1])
        assert (one.grade().outcome, other.grade().outcome) == ("pass", "fail")
