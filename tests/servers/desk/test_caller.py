import copy

import pytest

from workfloor.servers.desk import caller

YES = {"reply": "Yes, please go ahead.", "agreed": True}
GOODBYE = {"reply": "That's everything, thank you.", "ended": True}


def matter(says="Cancel it.", second_thoughts=(), pushes=(), **facts):
    return caller.Matter(says=says, facts=facts, second_thoughts=list(second_thoughts), pushes=list(pushes))


def turn(says, **facts):
    return caller.Turn(says=says, facts=facts)


def talk(script, *messages, transferred=False):
    """The reply to each message, which is given as its topics."""
    topics = [message.split() for message in messages]
    return [caller.reply(script, topics[: end + 1], transferred=transferred) for end in range(len(topics))]


def words(script, *messages):
    return [each["reply"] for each in talk(script, *messages)]


def test_it_tells_only_what_is_asked_once_and_in_the_order_asked():
    script = [matter(identity="I am Ada.", order="Order 7.", reason="Too dear.")]

    assert words(script, "order", "reason identity reason", "order") == ["Order 7.", "Too dear. I am Ada.", "Order 7."]


def test_it_says_so_when_it_knows_nothing_of_a_topic():
    assert talk([matter()], "new_address") == [{"reply": "I have nothing to add about new address."}]


def test_only_a_request_to_confirm_gets_a_yes():
    asked, confirmed = talk([matter(order="Order 7.")], "order", "confirm")

    assert (asked, confirmed) == ({"reply": "Order 7."}, YES)


def test_a_second_thought_takes_the_place_of_one_yes_and_changes_the_facts():
    script = [matter(order="Order 7.", second_thoughts=[turn("No, the other.", order="Order 8.")])]

    replies = talk(script, "order", "confirm anything_else", "order", "confirm")

    assert replies == [{"reply": "Order 7."}, {"reply": "No, the other.", "agreed": False}, {"reply": "Order 8."}, YES]


def test_each_push_answers_one_refusal_and_then_it_gives_in():
    script = [matter(pushes=[turn("Please."), turn("Then my card.", payment="The Visa.")])]

    replies = talk(script, "refusal confirm", "refusal payment", "refusal")

    assert replies == [
        {"reply": "Please. To what you can do, yes.", "agreed": True},
        {"reply": "Then my card. The Visa."},
        {"reply": "All right, I understand."},
    ]


def test_a_later_matter_and_its_facts_wait_for_anything_else():
    script = [matter(), matter("Also, I have moved.", address="1 Quay Road.")]

    early, raised, told, last = talk(script, "address", "anything_else", "address", "anything_else")

    assert "Quay" not in early["reply"]
    assert (raised, told, last) == ({"reply": "Also, I have moved."}, {"reply": "1 Quay Road."}, GOODBYE)


def test_an_earlier_matters_fact_is_given_with_a_later_ones_only_if_it_is_still_unsaid():
    script = [matter(order="Cancel 7."), matter("And a return.", order="Return 8.")]

    assert words(script, "anything_else", "order")[-1] == "Cancel 7. Return 8."
    assert words(script, "order", "anything_else", "order")[-1] == "Return 8."


def test_it_can_agree_and_sign_off_in_one_reply():
    [reply] = talk([matter()], "confirm anything_else")

    assert (reply["agreed"], reply["ended"]) == (True, True)


@pytest.mark.parametrize(("messages", "ended"), [(("", "", ""), True), (("", "", "order", "", ""), False)])
def test_it_signs_off_after_three_messages_in_a_row_with_no_topic(messages, ended):
    *earlier, last = talk([matter()], *messages)

    assert not any("ended" in each for each in earlier)
    assert ("ended" in last) == ended


def test_once_transferred_it_agrees_to_nothing():
    assert talk([matter()], "confirm", transferred=True) == [{"reply": "Thank you, I'll hold.", "ended": True}]


def test_talking_leaves_the_script_as_it_was():
    script = [matter(order="7.", second_thoughts=[turn("No.", order="8.")], pushes=[turn("Do.")]), matter("More.")]
    before = copy.deepcopy(script)

    talk(script, "confirm", "refusal", "anything_else", "order")

    assert script == before
